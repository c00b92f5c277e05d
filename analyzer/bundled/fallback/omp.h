// nvcc gets this from the host compiler, and libclang comes without it.
#pragma once
typedef struct { void *state; } omp_lock_t, omp_nest_lock_t;
extern "C" {
int omp_get_thread_num(), omp_get_num_threads(), omp_get_max_threads(), omp_get_num_procs();
int omp_in_parallel(), omp_get_nested(), omp_test_lock(omp_lock_t *);
void omp_set_num_threads(int), omp_set_nested(int), omp_set_dynamic(int);
void omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *);
void omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
double omp_get_wtime();
}

#ifndef CUDALINT_BASE_CLOCK_H
#define CUDALINT_BASE_CLOCK_H

// In seconds.
double monotonic_time(void);

#endif

#include "cli/project/project.h"

#include "cli/lint/deep.h"
#include "cli/lint/link.h"
#include "cli/lint/module.h"
#include "cli/project/database.h"
#include "cli/project/headers.h"
#include "cli/project/index.h"
#include "cli/project/mentions.h"
#include "cli/project/paths.h"
#include "cli/project/pytorch.h"
#include "cli/project/shards.h"
#include "common/base/files.h"
#include "common/base/process.h"

#include <string.h>
#include <unistd.h>

// In a small run, each file is likely to be linted again after an edit.
enum { MOST_EAGER_FILES = 8 };
// Of the files that are read for the sake of one that was named.
enum { MOST_COMPANIONS = 8 };

typedef struct {
  Arena *arena;
  Project *project;
  const char *toolkit, *problem;
  Map databases, pythons, listed, indices;
  HeaderIndex headers;
  Strings paths;
  bool has_sources; // Whether or not they are excluded.
} Planner;

static void note_problem(Planner *planner, const char *problem) {
  planner->problem = planner->problem ? planner->problem : problem;
}

static const Config *config_in(Planner *planner, const char *folder) {
  const Config *config = NULL;
  note_problem(planner, find_config(planner->arena, &planner->project->configs, folder, &config));
  return config;
}

// A configured build need not exist yet, as in a fresh clone.
static bool lacks_build(const Planner *planner, const Config *config) {
  return !planner->project->options->build_folder && config->build_folder &&
         !exists(database_path(planner->arena, config->build_folder));
}

// Empty if there is none.
static const Database *database_for(Planner *planner, const Config *config) {
  const char *path = planner->project->options->build_folder;
  path = path                                                    ? path
         : config->build_folder && !lacks_build(planner, config) ? config->build_folder
                                                                 : "";
  Database **database =
      (Database **)map_slot(planner->arena, &planner->databases, path, strlen(path));
  if (!*database) {
    *database = NEW(planner->arena, Database);
    note_problem(planner, *path ? read_database(planner->arena, path, *database) : NULL);
  }
  return *database;
}

// The repository, or else the configuration's folder, or else the working directory, that holds it.
static const char *root_of(Planner *planner, const char *folder) {
  Arena *arena = planner->arena;
  folder = resolved_path(arena, folder);
  const char *root = repository_root(arena, folder), *here = resolved_path(arena, ".");
  root = root ? root : config_in(planner, folder)->folder;
  return root ? root : lies_within(here, folder) ? here : folder;
}

static void add_root(Planner *planner, const char *folder) {
  const char *root = root_of(planner, folder);
  if (!lists_text(planner->project->roots, root))
    PUSH(planner->arena, planner->project->roots, root);
}

// A build compiles other people's files too. Where we are run from tells which are the user's.
static void add_roots_of_build(Planner *planner) {
  const char *own = root_of(planner, ".");
  bool is_within = false;
  EACH (path, planner->paths)
    is_within |= lies_within(own, resolved_path(planner->arena, *path));
  EACH (path, planner->paths)
    add_root(planner, is_within && repository_root(planner->arena, own)
                          ? "."
                          : folder_of(planner->arena, *path));
}

static void add_path(Planner *planner, const char *path) {
  Arena *arena = planner->arena;
  const char *key = resolved_path(arena, path);
  // clang would take it for an option.
  path = *path == '-' ? arena_printf(arena, "./%s", path) : path;
  void **slot = map_slot(arena, &planner->listed, key, strlen(key));
  if (!*slot && !is_excluded(arena, config_in(planner, folder_of(arena, path)), path))
    PUSH(arena, planner->paths, path);
  *slot = planner;
  planner->has_sources = true;
}

static const char *way_up_to(Arena *arena, const char *root) {
  const char *way = ".";
  while (!lies_within(resolved_path(arena, way), root))
    way = strcmp(way, ".") ? arena_printf(arena, "%s/..", way) : "..";
  return way;
}

// Each program of the build that the verifier is to make needs its main.
static bool is_wanted_from_build(const Planner *planner, const Compiled *file) {
  if (file->is_cuda || is_cuda_source(file->path))
    return true;
  const Project *project = planner->project;
  const char *text = project->is_verified && !project->options->verify.run_command
                         ? source_at(project->sources, file->path)->text
                         : NULL;
  return text && has_main_in(text);
}

static void list_paths(Planner *planner) {
  const Options *options = planner->project->options;
  Strings given = options->paths;
  if (!given.count && !options->build_folder)
    PUSH(planner->arena, given, way_up_to(planner->arena, root_of(planner, ".")));
  const char *place = given.count ? LAST(given) : options->build_folder;
  planner->project->is_whole = true;
  EACH (path, given) {
    Strings files = is_folder(*path) ? files_under(planner->arena, *path) : (Strings){0};
    EACH (file, files)
      if (is_cuda_source(*file) || is_folder(*file))
        add_path(planner, *file);
    if (!is_folder(*path))
      add_path(planner, *path);
    add_root(planner, is_folder(*path) ? *path : folder_of(planner->arena, *path));
    planner->project->is_whole &= is_folder(*path) && !options->shard;
  }
  if (!options->paths.count && options->build_folder) {
    const Database *database = database_for(planner, &(Config){0});
    EACH (file, database->files)
      if (is_wanted_from_build(planner, *file))
        add_path(planner, path_from(planner->arena, ".", (*file)->path));
    add_roots_of_build(planner);
  }
  if (!planner->has_sources)
    note_problem(planner,
                 arena_printf(planner->arena,
                              "there are no CUDA sources (.cu, .cuh) in '%s'; see cudalint --help",
                              place));
}

// A build names the toolkit's folders too. We add those ourselves, as the system's.
static Strings without_toolkit(Planner *planner, Strings folders, Compilation *compilation) {
  Arena *arena = planner->arena;
  Strings rest = {0};
  EACH (folder, folders) {
    const char *parent = folder_of(arena, resolved_path(arena, *folder));
    bool is_toolkit = exists(arena_printf(arena, "%s/crt/host_defines.h", *folder));
    if (is_toolkit && !compilation->toolkit && !planner->project->options->no_toolkit)
      compilation->toolkit = parent;
    if (!is_toolkit && !exists(arena_printf(arena, "%s/crt/host_defines.h", parent)))
      PUSH(arena, rest, *folder);
  }
  return rest;
}

static bool is_same_list(Strings a, Strings b) {
  for (size_t i = 0; i < a.count && i < b.count; i++)
    if (strcmp(a.items[i], b.items[i]) != 0)
      return false;
  return a.count == b.count;
}

static const char *shortfall_of(const Planner *planner, const Config *config, const Entry *entry) {
  Arena *arena = planner->arena;
  if (lacks_build(planner, config))
    return arena_printf(arena, "`build: %s` names no compile database, so its flags are missing",
                        path_within(config->folder, config->build_folder));
  return config->slip ? config->slip : entry->problem;
}

static void add_job(Planner *planner, const char *path, const Config *config, const Entry *entry) {
  Arena *arena = planner->arena;
  Project *project = planner->project;
  Job job = {.path = path,
             .config = config,
             .shortfall = shortfall_of(planner, config, entry),
             .request = {.compilation = {.path = path,
                                         .toolkit = planner->toolkit,
                                         .sources = project->sources,
                                         .is_eager_to_precompile =
                                             planner->paths.count <= MOST_EAGER_FILES},
                         .primitives = config->primitives,
                         .time_limit = project->options->time_limit,
                         .prints_ir = project->options->print_ir}};
  Compilation *compilation = &job.request.compilation;
  SourceFlags *flags = &compilation->flags;
  read_flags(arena, entry->line, flags);
  read_flags(arena, (FlagLine){.words = config->flags, .folder = config->folder}, flags);
  // The verifier reads the command line for itself.
  job.build_flags = flags->for_nvcc;
  read_flags(arena, (FlagLine){.words = project->options->nvcc_flags}, flags);
  size_t given = flags->for_nvcc.count;
  compilation->target = choose_target(flags->targets, project->capability);
  bool guesses = !entry->line.words.count && !flags->folders.count;
  flags->folders = without_toolkit(planner, flags->folders, compilation);
  flags->system_folders = without_toolkit(planner, flags->system_folders, compilation);
  Headers headers = find_headers(&planner->headers, compilation, guesses);
  if (headers.pytorch.count)
    note_problem(planner,
                 provide_pytorch(&planner->pythons, config->python, headers.pytorch, compilation));
  job.build_flags.capacity = job.build_flags.count;
  for (size_t i = given; i < flags->for_nvcc.count; i++)
    PUSH(arena, job.build_flags, flags->for_nvcc.items[i]);
  job.headers = headers.own;
  job.is_done = headers.special;
  if (headers.special)
    job.summary.file =
        (FileResult){.status = FILE_FAILED,
                     .reason = arena_printf(arena, "it includes %s, which is not a regular file",
                                            headers.special)};
  for (size_t i = project->jobs.count; i && project->jobs.items[i - 1].path == path; i--)
    if (is_same_list(project->jobs.items[i - 1].build_flags, job.build_flags))
      return;
  PUSH(arena, project->jobs, job);
}

static void add_jobs(Planner *planner, const char *path) {
  const Config *config = config_in(planner, folder_of(planner->arena, path));
  const Compiled *compiled = entry_for(planner->arena, database_for(planner, config), path);
  if (!compiled)
    add_job(planner, path, config, &(Entry){0});
  for (size_t entry = 0; compiled && entry < compiled->entries.count; entry++)
    add_job(planner, path, config, &compiled->entries.items[entry]);
}

// Of the repository and the build that the job belongs to, and an editor's open files.
static const ProjectIndex *index_for(Planner *planner, const Job *job) {
  Arena *arena = planner->arena;
  Project *project = planner->project;
  const char *root = repository_root(arena, folder_of(arena, resolved_path(arena, job->path)));
  const Database *database = database_for(planner, job->config);
  const char *name = root ? root : database->files.count ? (*database->files.items)->path : "";
  ProjectIndex **index = (ProjectIndex **)map_slot(arena, &planner->indices, name, strlen(name));
  if (*index)
    return *index;
  Strings all = root ? files_under(arena, root) : (Strings){0}, paths = {0};
  EACH (path, all)
    if (has_source_suffix(*path))
      PUSH(arena, paths, *path);
  EACH (file, database->files)
    PUSH(arena, paths, (*file)->path);
  EACH (overlay, project->sources->overlays)
    PUSH(arena, paths, (*overlay)->path);
  EACH (path, planner->paths)
    PUSH(arena, paths, resolved_path(arena, *path));
  *index = NEW(arena, ProjectIndex);
  **index = open_index(project->sources, *name ? project->cache : NULL, name, paths);
  return *index;
}

static Strings companions_of(Planner *planner, const Job *job) {
  const Source *source = source_at(planner->project->sources, job->path);
  static const char *const signs[] = {"__global__", "<<<", "cudaLaunch", "__device__"};
  bool is_header = has_header_suffix(job->path), matters = is_header && has_cuda_suffix(job->path);
  for (size_t i = 0; source->text && i < COUNT_OF(signs) - !is_header; i++)
    matters |= strstr(source->text, signs[i]) != NULL;
  return !matters ? (Strings){0}
                  : (is_header ? includers_of : partners_of)(index_for(planner, job), source->path);
}

// A fault in another folder's settings must not fail the files that were asked for.
static void add_context(Planner *planner, Job given) {
  Arena *arena = planner->arena;
  Project *project = planner->project;
  const char *own = resolved_path(arena, given.path);
  Strings companions = companions_of(planner, &given);
  for (size_t i = 0, taken = 0; i < companions.count && taken < MOST_COMPANIONS; i++) {
    const char *path = path_from(arena, ".", companions.items[i]);
    void **listed =
        map_slot(arena, &planner->listed, companions.items[i], strlen(companions.items[i]));
    size_t before = project->jobs.count;
    if (!*listed && !is_excluded(arena, config_in(planner, folder_of(arena, path)), path))
      add_jobs(planner, path);
    bool is_of_use = !planner->problem && project->jobs.count > before &&
                     (!has_header_suffix(own) || lists_text(LAST(project->jobs).headers, own));
    taken += is_of_use || *listed;
    *listed = is_of_use ? planner : *listed;
    planner->problem = NULL;
    project->jobs.count = is_of_use ? project->jobs.count : before;
    for (size_t at = before; at < project->jobs.count; at++)
      project->jobs.items[at].is_context = true;
  }
}

static void read_baselines(Planner *planner) {
  Project *project = planner->project;
  const Options *options = project->options;
  Strings paths = {0};
  if (options->baseline)
    PUSH(planner->arena, paths, options->baseline);
  EACH (job, project->jobs)
    if (!options->baseline && !options->new_baseline && job->config->baseline &&
        !lists_text(paths, job->config->baseline))
      PUSH(planner->arena, paths, job->config->baseline);
  EACH (path, paths) {
    PUSH(planner->arena, project->baselines, (Baseline){0});
    note_problem(planner, read_baseline(planner->arena, *path, &LAST(project->baselines)));
  }
}

const char *open_project(Project *project) {
  const Options *options = project->options;
  Arena *arena = project->sources->arena;
  Planner planner = {arena, project, .toolkit = options->no_toolkit ? NULL : find_toolkit(arena)};
  project->cache = options->no_cache || options->print_ir
                       ? NULL
                       : open_cache(arena, embedded_headers, own_file(arena, ANALYSIS_MODULE));
  list_paths(&planner);
  if (options->shard)
    planner.paths = shard_of(project->sources, planner.paths, options->shard, options->shard_count);
  for (size_t i = 0; i < planner.paths.count && !planner.problem; i++)
    add_jobs(&planner, planner.paths.items[i]);
  read_baselines(&planner);
  bool needs_context = !project->is_whole && !options->shard && !project->is_verified &&
                       !options->print_ir && !planner.problem;
  for (size_t i = 0, given = project->jobs.count; needs_context && i < given; i++)
    add_context(&planner, project->jobs.items[i]);
  return planner.problem;
}

// A file that does not compile alone is read again as part of one that includes it.
static void lend_includers(Sources *sources, Jobs jobs) {
  EACH (job, jobs) {
    if (job->summary.file.status != FILE_PARTIAL || job->is_context)
      continue;
    EACH (includer, jobs) {
      if (includer->summary.file.status != FILE_COMPLETE || includer->request.compilation.focus ||
          !lists_text(includer->headers, source_at(sources, job->path)->path))
        continue;
      job->request = includer->request;
      job->request.compilation.focus = job->path;
      job->is_done = false;
      break;
    }
  }
}

// A repository within the project's is someone else's.
static bool may_edit(Project *project, const char *path) {
  Arena *arena = project->sources->arena;
  path = source_at(project->sources, path)->path;
  const char *folder = folder_of(arena, path), *repository = repository_root(arena, folder);
  const Config *nearest = NULL;
  bool is_ours = false;
  EACH (root, project->roots)
    is_ours |=
        lies_within(*root, path) && (!repository_root(arena, *root) || !strcmp(repository, *root));
  // A folder that is excluded may bring a configuration of its own.
  for (; is_ours && folder; folder = nearest->folder && strcmp(nearest->folder, "/") != 0
                                         ? folder_of(arena, nearest->folder)
                                         : NULL) {
    find_config(arena, &project->configs, folder, &nearest);
    is_ours = !is_excluded(arena, nearest, path);
  }
  return is_ours;
}

static void drop_foreign_edits(Project *project, Report *report) {
  EACH (finding, report->findings) {
    bool is_allowed = true;
    EACH (edit, finding->edits)
      is_allowed = is_allowed && may_edit(project, edit->at.file);
    finding->edits.count = is_allowed ? finding->edits.count : 0;
  }
}

Report lint_project(Project *project) {
  const Options *options = project->options;
  Arena *arena = project->sources->arena;
  Jobs jobs = {0};
  EACH (job, project->jobs)
    PUSH(arena, jobs, *job);
  Pool pool = {arena, project->cache, .limit = options->print_ir ? 1 : options->verify.jobs};
  run_jobs(&pool, jobs);
  if (!options->print_ir) {
    lend_includers(project->sources, jobs);
    hand_over_launches(arena, jobs);
    run_jobs(&pool, jobs);
  }
  if (options->deep)
    deepen_jobs(&pool, options, jobs);
  if (pool.worked && project->cache)
    trim_cache(project->cache);
  if (options->print_times)
    say("%zu read, %zu from the cache; parsing %.3f s, analysis %.3f s, largest worker %ld MiB",
        pool.worked, pool.cached, pool.parse_seconds, pool.analysis_seconds,
        pool.largest_worker_kib >> 10);
  Report report = link_report(project->sources, jobs, options, project->is_whole);
  EACH (baseline, project->baselines)
    drop_known_findings(project->sources, baseline, &report);
  drop_foreign_edits(project, &report);
  project->compile_errors = (Counts){0};
  EACH (job, jobs)
    PUSH(arena, project->compile_errors,
         job->summary.errors + (job->summary.file.status == FILE_FAILED));
  return report;
}

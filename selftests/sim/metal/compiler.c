// SPDX-License-Identifier: MIT
/*
 * Compiles Metal source with the host's C++ compiler and include/prelude.h. A function counts if it
 * starts a line with "kernel void" or "vertex void" and ends at a brace that starts a line, and
 * each of its parameters must have an attribute. The compiler works out every size.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "metal/metal.h"

#define LOG_BYTES_MAX 4096
#define KERNEL_START  "\nkernel void "
#define VERTEX_START  "\nvertex void "
#define GROUP_SPACE   "threadgroup "

static const char *const attributes[SOURCE_COUNT] = {
	[FROM_BUFFER] = "buffer(",
	[FROM_THREADGROUP] = "threadgroup(",
	[FROM_TEXTURE] = "texture(",
	[FROM_THREAD_IN_GRID] = "thread_position_in_grid]",
	[FROM_THREAD_IN_GROUP] = "thread_position_in_threadgroup]",
	[FROM_GROUP_IN_GRID] = "threadgroup_position_in_grid]",
	[FROM_THREADS_PER_GROUP] = "threads_per_threadgroup]",
	[FROM_GROUPS_PER_GRID] = "threadgroups_per_grid]",
	[FROM_THREADS_PER_GRID] = "threads_per_grid]",
};

static bool starts(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Reads "TYPE NAME [[ATTRIBUTE]]", writes its type, and gives what follows it or NULL. */
static char *read_parameter(char *text, struct parameter *parameter, FILE *glue)
{
	char *open = strstr(text, "[["), *close = open ? strstr(open, "]]") : NULL;
	char *name, *name_end = open;

	if (!close)
		return NULL;
	while (parameter->source < SOURCE_COUNT && !starts(open + 2, attributes[parameter->source]))
		parameter->source++;
	if (parameter->source >= SOURCE_COUNT)
		return NULL;
	parameter->index = strtoul(open + 2 + strlen(attributes[parameter->source]), NULL, 10);
	while (name_end > text && isspace(name_end[-1]))
		name_end--;
	for (name = name_end; name > text && (isalnum(name[-1]) || name[-1] == '_');)
		name--;
	snprintf(parameter->name, sizeof(parameter->name), "%.*s", (int)(name_end - name), name);
	/* In a body the word means static. */
	if (starts(text, GROUP_SPACE))
		memset(text, ' ', strlen(GROUP_SPACE));
	fprintf(glue, "%.*s", (int)(name - text), text);
	memset(open, ' ', close + 2 - open);
	return parameter->index < BUFFER_SLOTS ? close + 2 + strspn(close + 2, ", \t\n") : NULL;
}

static void write_static_memory(const char *body, const char *end, size_t number, FILE *glue)
{
	fprintf(glue, "struct sim_static_%zu { char none[0];", number);
	for (; (body = strstr(body, "\t" GROUP_SPACE)) && body < end;) {
		body += strlen("\t" GROUP_SPACE);
		fprintf(glue, " %.*s;", (int)strcspn(body, ";"), body);
	}
	fputs(" };\n", glue);
}

/*
 * Writes sim_run_N() and sim_facts_N[]: static bytes, then each parameter's size, alignment and
 * const.
 */
static bool read_shader(char *text, struct shader *shader, size_t number, FILE *glue)
{
	size_t length = strcspn(text, "(");
	char *end = strstr(text, "\n}");

	if (!end || !text[length])
		return false;
	snprintf(shader->name, sizeof(shader->name), "%.*s", (int)length, text);
	for (text += length + 1; *text != ')'; shader->parameter_count++) {
		if (shader->parameter_count == PARAMETERS_MAX)
			return false;
		fprintf(glue, "using sim_%zu_%zu = sim_argument<", number, shader->parameter_count);
		text = read_parameter(text, &shader->parameters[shader->parameter_count], glue);
		if (!text || text > end)
			return false;
		fputs(">;\n", glue);
	}
	shader->has_barrier =
		memmem(text, end - text, "threadgroup_barrier", strlen("threadgroup_barrier"));
	write_static_memory(text, end, number, glue);
	fprintf(glue, "extern \"C\" const ulong sim_facts_%zu[] = { sizeof(sim_static_%zu)", number,
		number);
	for (size_t i = 0; i < shader->parameter_count; i++)
		fprintf(glue, ", SIM_FACTS(sim_%zu_%zu)", number, i);
	fprintf(glue, " };\nextern \"C\" void sim_run_%zu(void **arguments) { %s(", number,
		shader->name);
	for (size_t i = 0; i < shader->parameter_count; i++)
		fprintf(glue, "%ssim_%zu_%zu::get(arguments[%zu])", i ? ", " : "", number, i, i);
	fputs("); }\n", glue);
	return true;
}

/* @text starts with a newline, and is changed. */
static char *translate(char *text, struct shader **shaders, size_t *count)
{
	char *glue_text = NULL, *whole = NULL;
	size_t glue_bytes;
	FILE *glue = must(open_memstream(&glue_text, &glue_bytes));

	for (char *at = text; at; at = strchr(at + 1, '\n')) {
		struct shader *shader;

		if (!starts(at, KERNEL_START) && !starts(at, VERTEX_START))
			continue;
		*shaders = must(reallocarray(*shaders, *count + 1, sizeof(**shaders)));
		shader = memset(*shaders + *count, 0, sizeof(*shader));
		shader->is_kernel = starts(at, KERNEL_START);
		shader->has_constants = strstr(text, "[[function_constant(");
		if (!read_shader(at + strlen(KERNEL_START), shader, (*count)++, glue))
			fprintf(glue, "\n#error the stand-in cannot read function %zu\n", *count);
	}
	fclose(glue);
	if (asprintf(&whole, "#include \"prelude.h\"\n#line 1 \"program_source\"%s\n%s", text,
		     glue_text) < 0)
		whole = NULL;
	free(glue_text);
	return must(whole);
}

static char *read_log(const char *path)
{
	char *log = must(calloc(1, LOG_BYTES_MAX));
	FILE *file = fopen(path, "re");

	REQUIRE(file && fread(log, 1, LOG_BYTES_MAX - 1, file),
		"the C++ compiler failed and said nothing");
	fclose(file);
	return log;
}

/* Gives the log of a failure. The compiler runs without the stand-ins. */
static char *build(const char *root, const char *text, const char *library)
{
	char source[PATH_MAX], log[PATH_MAX], output[PATH_MAX], include[PATH_MAX], path[PATH_MAX];
	char *const arguments[] = { "g++",
				    "-std=c++17",
				    "-w",
				    "-fPIC",
				    "-shared",
				    "-nostdlib",
				    "-fno-exceptions",
				    "-fno-builtin",
				    "-fsigned-char",
				    include,
				    "-o",
				    output,
				    source,
				    NULL };
	char *const environment[] = { path, NULL };
	posix_spawn_file_actions_t actions;
	int status = 0;
	FILE *file;
	pid_t child;

	snprintf(source, sizeof(source), "%s/metal-%d.cpp", root, gettid());
	snprintf(log, sizeof(log), "%s/metal-%d.log", root, gettid());
	snprintf(output, sizeof(output), "%s/metal-%d.new", root, gettid());
	snprintf(include, sizeof(include), "-I%s/metal-include", root);
	snprintf(path, sizeof(path), "PATH=%s", getenv("PATH") ?: "/usr/bin");
	file = fopen(source, "we");
	REQUIRE(file && fputs(text, file) >= 0 && !fclose(file), "cannot write %s", source);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
					 0600);
	REQUIRE(!posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environment) &&
			waitpid(child, &status, 0) == child,
		"cannot run g++, which compiles shaders");
	posix_spawn_file_actions_destroy(&actions);
	if (status)
		return read_log(log);
	REQUIRE(!rename(output, library), "cannot write %s", library);
	return NULL;
}

static void *find(void *library, const char *prefix, size_t number)
{
	char name[32];
	void *symbol;

	snprintf(name, sizeof(name), "%s%zu", prefix, number);
	symbol = dlsym(library, name);
	REQUIRE(symbol, "the compiled shaders have no %s", name);
	return symbol;
}

static void load(const char *path, struct shader *shaders, size_t count)
{
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

	REQUIRE(library, "%s", dlerror());
	for (size_t i = 0; i < count; i++) {
		const uint64_t *facts = find(library, "sim_facts_", i);

		shaders[i].run = find(library, "sim_run_", i);
		shaders[i].static_bytes = *facts++;
		for (size_t p = 0; p < shaders[i].parameter_count; p++) {
			shaders[i].parameters[p].bytes = *facts++;
			shaders[i].parameters[p].alignment = *facts++;
			shaders[i].parameters[p].is_const = *facts++;
		}
	}
}

/* FNV-1a, so that one run of scripts/sim compiles each text once. */
static uint64_t digest(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	while (*text)
		hash = (hash ^ (uint8_t)*text++) * 0x100000001b3;
	return hash;
}

char *compile(const char *source, struct shader **shaders, size_t *count)
{
	const char *root = getenv("RIG_SIM_ROOT");
	char *copy = must(malloc(strlen(source) + 2)), *text, *log = NULL;
	char library[PATH_MAX];

	REQUIRE(root, "shaders compile only under scripts/sim");
	stpcpy(stpcpy(copy, "\n"), source);
	text = translate(copy, shaders, count);
	snprintf(library, sizeof(library), "%s/metal-%016lx.so", root, digest(text));
	if (access(library, R_OK))
		log = build(root, text, library);
	if (!log)
		load(library, *shaders, *count);
	free(text);
	free(copy);
	return log;
}

// SPDX-License-Identifier: MIT
/* PTX is compiled by NVIDIA's library nvJitLink, or else by its program ptxas. */
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/file.h"
#include "core/util.h"
#include "nv/engine/engine.h"
#include "nv/formats/ptx.h"

#define CUBIN_BYTES_MAX	    GIB(1)
#define LOG_BYTES_MAX	    (ERROR_MESSAGE_MAX - 1024)
#define PTXAS_TIMEOUT_S	    600
#define NOT_INSTALLED	    1
#define NVJITLINK_INPUT_PTX 2

/* From nvJitLink.h. Each returns 0 for success. */
static struct {
	int (*create)(void **link, uint32_t count, const char **options);
	int (*destroy)(void **link);
	int (*add_data)(void *link, int type, const void *data, size_t bytes, const char *name);
	int (*complete)(void *link);
	int (*cubin_bytes)(void *link, size_t *bytes);
	int (*cubin)(void *link, void *cubin);
	int (*log_bytes)(void *link, size_t *bytes);
	int (*log)(void *link, char *log);
	bool is_loaded;
} jit;

static bool find_functions(void *library)
{
	const struct {
		const char *name;
		void *place;
	} functions[] = {
		{ "nvJitLinkCreate", &jit.create },
		{ "nvJitLinkDestroy", &jit.destroy },
		{ "nvJitLinkAddData", &jit.add_data },
		{ "nvJitLinkComplete", &jit.complete },
		{ "nvJitLinkGetLinkedCubinSize", &jit.cubin_bytes },
		{ "nvJitLinkGetLinkedCubin", &jit.cubin },
		{ "nvJitLinkGetErrorLogSize", &jit.log_bytes },
		{ "nvJitLinkGetErrorLog", &jit.log },
	};

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		void *function = dlsym(library, functions[i].name);

		if (!function)
			return false;
		memcpy(functions[i].place, &function, sizeof(function));
	}
	return true;
}

static void load_library(void)
{
	static const char *const names[] = { "libnvJitLink.so.13", "libnvJitLink.so.12" };

	for (size_t i = 0; i < ARRAY_SIZE(names) && !jit.is_loaded; i++) {
		void *library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);

		jit.is_loaded = library && find_functions(library);
		if (library && !jit.is_loaded)
			dlclose(library);
	}
}

static int refuse_with_log(const char *compiler, const char *log)
{
	int length = strnlen(log, LOG_BYTES_MAX);

	while (length && log[length - 1] == '\n')
		length--;
	return error_set(-ENOEXEC, "%s cannot compile the PTX%s%.*s", compiler, length ? "\n" : "",
			 length, log);
}

static int refuse_link(void *link)
{
	size_t bytes = 0;
	char *log = jit.log_bytes(link, &bytes) ? NULL : calloc(1, bytes + 1);
	int err = refuse_with_log("nvJitLink", log && !jit.log(link, log) ? log : "");

	free(log);
	return err;
}

static int link_text(void *link, const char *text, void **cubin, size_t *bytes)
{
	if (jit.add_data(link, NVJITLINK_INPUT_PTX, text, strlen(text) + 1, "ptx") ||
	    jit.complete(link) || jit.cubin_bytes(link, bytes))
		return refuse_link(link);
	*cubin = malloc(*bytes + 1);
	if (!*cubin)
		return error_no_memory();
	if (!jit.cubin(link, *cubin))
		return 0;
	free(*cubin);
	return refuse_link(link);
}

static int compile_in_library(const char *text, const char *arch, void **cubin, size_t *bytes)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	void *link = NULL;
	int err;

	pthread_once(&once, load_library);
	if (!jit.is_loaded)
		return NOT_INSTALLED;
	/* One that is older than the chip refuses here, and ptxas may be newer. */
	err = jit.create(&link, 1, &arch) ? NOT_INSTALLED : link_text(link, text, cubin, bytes);
	if (link)
		jit.destroy(&link);
	return err;
}

/* The files of ptxas, by the descriptors that it gets them on. */
enum {
	SOURCE = 3,
	OUTPUT,
	FILES_END
};

static int spawn(const char *program, const char *arch, const int files[FILES_END], pid_t *child)
{
	char *const argv[] = { (char *)program,	  (char *)arch,	     "-o",
			       "/proc/self/fd/4", "/proc/self/fd/3", NULL };
	posix_spawn_file_actions_t actions;
	int number = posix_spawn_file_actions_init(&actions);

	if (number)
		return number;
	for (int fd = STDOUT_FILENO; fd < FILES_END && !number; fd++)
		number = posix_spawn_file_actions_adddup2(&actions, files[fd], fd);
	if (!number)
		number = posix_spawnp(child, program, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return number;
}

/* Keeps the start of what it prints, until it ends. False if that takes too long. */
static bool read_log(int fd, char log[LOG_BYTES_MAX + 1])
{
	uint64_t deadline = clock_now_ns() + PTXAS_TIMEOUT_S * NS_PER_S;
	size_t have = 0;

	for (uint64_t now; (now = clock_now_ns()) < deadline;) {
		struct pollfd watched = { .fd = fd, .events = POLLIN };
		char chunk[512];
		ssize_t got;

		if (poll(&watched, 1, (deadline - now) / NS_PER_MS + 1) <= 0)
			continue;
		got = read(fd, chunk, sizeof(chunk));
		if (!got || (got < 0 && errno != EINTR))
			return true;
		for (ssize_t i = 0; i < got && have < LOG_BYTES_MAX; i++)
			log[have++] = chunk[i];
	}
	return false;
}

/* A program that reaps its own children may have taken the status, so the output decides. */
static int collect(const char *program, pid_t child, int log_fd, int output_fd, void **cubin,
		   size_t *bytes)
{
	char log[LOG_BYTES_MAX + 1] = "", path[64];
	bool ended = read_log(log_fd, log);
	int status = 0;

	if (!ended)
		kill(child, SIGKILL);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	if (!ended)
		return error_set(-ETIMEDOUT, "%s took more than %d s", program, PTXAS_TIMEOUT_S);
	if (status || lseek(output_fd, 0, SEEK_END) <= 0)
		return refuse_with_log(program, log);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", output_fd);
	return file_read(path, CUBIN_BYTES_MAX, cubin, bytes);
}

/* Moves a new descriptor above those that the child gets, so that no dup2() overwrites it. */
static int raised(int fd)
{
	int high = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, FILES_END);

	if (fd >= 0)
		close(fd);
	return high;
}

static int run_with_files(const char *program, const char *arch, int source, int output,
			  void **cubin, size_t *bytes)
{
	int ends[2], number, err;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return error_set(-errno, "cannot run %s: %s", program, strerror(errno));
	ends[1] = raised(ends[1]);
	number =
		spawn(program, arch, (const int[]){ -1, ends[1], ends[1], source, output }, &child);
	close(ends[1]);
	if (number == ENOENT)
		err = NOT_INSTALLED;
	else if (number)
		err = error_set(-number, "cannot run %s: %s", program, strerror(number));
	else
		err = collect(program, child, ends[0], output, cubin, bytes);
	close(ends[0]);
	return err;
}

static int compile_in_program(const char *program, const char *text, const char *arch, void **cubin,
			      size_t *bytes)
{
	int source = raised(memfd_create("ptx", MFD_CLOEXEC));
	int output = raised(memfd_create("cubin", MFD_CLOEXEC));
	ssize_t length = strlen(text);
	int err;

	if (source < 0 || output < 0 || write(source, text, length) != length)
		err = error_set(-EIO, "cannot make the files for %s: %s", program, strerror(errno));
	else
		err = run_with_files(program, arch, source, output, cubin, bytes);
	if (source >= 0)
		close(source);
	if (output >= 0)
		close(output);
	return err;
}

int nv_compile_ptx(const char *text, uint32_t sm, void **cubin, size_t *bytes)
{
	const char *chosen = environment_setting("RIG_NV_PTXAS");
	char arch[32];
	int err;

	snprintf(arch, sizeof(arch), "-arch=sm_%u%s", sm,
		 ptx_is_specific(text, strlen(text)) ? "a" : "");
	if (chosen) {
		err = compile_in_program(chosen, text, arch, cubin, bytes);
	} else {
		err = compile_in_library(text, arch, cubin, bytes);
		if (err == NOT_INSTALLED && environment_setting("PATH"))
			err = compile_in_program("ptxas", text, arch, cubin, bytes);
		if (err == NOT_INSTALLED)
			err = compile_in_program("/usr/local/cuda/bin/ptxas", text, arch, cubin,
						 bytes);
	}
	if (err != NOT_INSTALLED)
		return err;
	return error_set(
		-EOPNOTSUPP,
		"it has only PTX for this GPU, and %s%s is not installed; compile it with nvcc -cubin %s, or set RIG_NV_PTXAS",
		chosen ?: "NVIDIA's compiler", chosen ? "" : " (libnvJitLink or ptxas)", arch);
}

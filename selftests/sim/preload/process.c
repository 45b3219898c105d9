// SPDX-License-Identifier: MIT
/* The library's life in a process: its settings, fork and exit, and what it does for drivers. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "preload/internal.h"

#define PREFIX	     "RIG_SIM_"
#define MAX_SETTINGS 64

__thread int inside;

static char *settings[MAX_SETTINGS];
static struct preload_card cards[PRELOAD_MAX_CARDS];
static size_t card_count;
static pid_t process;

/* So that the section exists with no driver linked. */
static const struct preload_driver no_driver = { .name = "none" };
PRELOAD_DRIVER(no_driver);

const char *preload_text(const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < MAX_SETTINGS && settings[i]; i++)
		if (!strncmp(settings[i], name, length) && settings[i][length] == '=')
			return settings[i][length + 1] ? settings[i] + length + 1 : NULL;
	return NULL;
}

uint64_t preload_number(const char *name)
{
	return strtoull(preload_text(name) ?: "0", NULL, 10);
}

size_t preload_cards(const struct preload_card **found)
{
	*found = cards;
	return card_count;
}

/* scripts/sim has checked them. */
static void read_cards(const char *text)
{
	int length;

	for (; card_count < PRELOAD_MAX_CARDS; card_count++, text += length) {
		struct preload_card *card = &cards[card_count];
		char model[sizeof(card->model)], bus[sizeof(card->bus)], *end;

		if (sscanf(text, " %15[^@]@%19s%n", model, bus, &length) != 2)
			return;
		*card = (struct preload_card){ .domain = strtoul(bus, &end, 16) };
		card->bus_number = strtoul(end + 1, &end, 16);
		card->slot = strtoul(end + 1, NULL, 16);
		memcpy(card->model, model, sizeof(model));
		memcpy(card->bus, bus, sizeof(bus));
		snprintf(card->name, sizeof(card->name), "%s@%s", model, bus);
	}
}

static void before_fork(void)
{
	inside++;
	for_each_driver(at)
		if ((*at)->before_fork)
			(*at)->before_fork();
	mappings_lock(true);
	files_lock(true);
	inside--;
}

static void after_fork(bool in_child)
{
	inside++;
	process = getpid();
	files_lock(false);
	mappings_lock(false);
	for_each_driver(at)
		if ((*at)->after_fork)
			(*at)->after_fork(in_child);
	inside--;
}

static void in_parent(void)
{
	after_fork(false);
}

static void in_child(void)
{
	after_fork(true);
}

static void start_once(void)
{
	int error = errno;
	size_t count = 0;

	inside++;
	process = getpid();
	for (char **entry = environ; entry && *entry && count < MAX_SETTINGS; entry++)
		if (!strncmp(*entry, PREFIX, strlen(PREFIX)))
			settings[count++] = strdup(*entry);
	read_cards(preload_text("RIG_SIM_CARDS") ?: "");
	calls_start();
	tree_open();
	pthread_atfork(before_fork, in_parent, in_child);
	inside--;
	errno = error;
}

/* Another library's constructor may call in before this one has run. */
__attribute__((constructor)) void start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_once);
}

__attribute__((destructor)) static void stop(void)
{
	inside++;
	for_each_driver(at)
		if ((*at)->exiting)
			(*at)->exiting();
	inside--;
}

bool owns_memory(void)
{
	return process == getpid();
}

size_t sim_live_objects(void)
{
	size_t count = files_live() + mappings_live();

	for_each_driver(at)
		if ((*at)->live_objects)
			count += INSIDE((*at)->live_objects());
	return count;
}

void preload_complain(const char *who, const char *format, ...)
{
	const char *path = preload_text("RIG_SIM_COMPLAINTS");
	int file = path ? INSIDE(open(path, O_WRONLY | O_APPEND | O_CLOEXEC)) : -1;
	char message[768];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	dprintf(file < 0 ? STDERR_FILENO : file, "%s: %s\n", who, message);
	/* Nobody would hear of it otherwise. */
	if (file < 0)
		abort();
	INSIDE(close(file));
}

void *preload_allocate(size_t size)
{
	void *memory = calloc(1, size ?: 1);

	if (!memory) {
		preload_complain("sim", "the host has no %zu bytes for the simulator", size);
		abort();
	}
	return memory;
}

struct thread_start {
	void *(*run)(void *);
	void *argument;
};

static void *run_thread(void *data)
{
	struct thread_start thread = *(struct thread_start *)data;

	free(data);
	inside++;
	/* A program that is being timed keeps its core when this thread wakes. */
	if (preload_number("RIG_SIM_RETIRE_ONLY"))
		pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){ 0 });
	return thread.run(thread.argument);
}

void preload_thread(void *(*run)(void *), void *argument)
{
	struct thread_start *data = preload_allocate(sizeof(*data));
	sigset_t all, before;
	pthread_t thread;
	int error;

	*data = (struct thread_start){ run, argument };
	sigfillset(&all);
	sigdelset(&all, SIGSEGV);
	sigdelset(&all, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, run_thread, data);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error) {
		preload_complain("sim", "cannot start a thread: %s", strerror(error));
		abort();
	}
	pthread_detach(thread);
}

uint64_t preload_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

bool preload_is_mapped(const void *address, size_t size)
{
	size_t lead = (uintptr_t)address % getpagesize();

	return !syscall(SYS_msync, (const char *)address - lead, size + lead, MS_ASYNC);
}

/* Sanitizers see neither system call, as they would not see the kernel's copy. */
static bool copy(long call, void *own, void *user, size_t size)
{
	struct iovec local = { own, size }, remote = { user, size };
	long copied = size ? syscall(call, getpid(), &local, 1, &remote, 1, 0) : 0;

	if (copied >= 0 || errno == EFAULT)
		return (size_t)copied == size;
	/* Some containers forbid them. */
	if (!preload_is_mapped(user, size))
		return false;
	if (call == SYS_process_vm_readv)
		memcpy(own, user, size);
	else
		memcpy(user, own, size);
	return true;
}

bool preload_copy_in(void *to, const void *user, size_t size)
{
	return copy(SYS_process_vm_readv, to, (void *)user, size);
}

bool preload_copy_out(void *user, const void *from, size_t size)
{
	return copy(SYS_process_vm_writev, (void *)from, user, size);
}

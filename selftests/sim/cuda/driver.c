// SPDX-License-Identifier: MIT
/* Settings, initialisation, the lock that calls take, and complaints. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cuda/driver.h"

#define DEFAULT_VERSION 13020

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct settings environment;
static bool tried, initialised, forked;
static CUresult init_result;
static __thread const char *entry_point;

__thread bool in_host_function;

static const char *text(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? strdup(value) : NULL;
}

static uint64_t number(const char *name)
{
	return strtoull(getenv(name) ?: "0", NULL, 10);
}

/* scripts/sim sets the RIG_SIM ones, having checked them. */
static void read_settings(void)
{
	environment = (struct settings){
		.cards = text("RIG_SIM_CARDS") ?: "",
		.kernel_driver = text("RIG_SIM_NVIDIA") ?: "",
		.complaints = text("RIG_SIM_COMPLAINTS"),
		.ptxas = text("RIG_SIM_PTXAS"),
		.version = number("RIG_SIM_CUDA_VERSION") ?: DEFAULT_VERSION,
		.init_result = number("RIG_SIM_CUDA_INIT"),
		.memory_bytes = number("RIG_SIM_MEMORY"),
		.launches_block = number("CUDA_LAUNCH_BLOCKING"),
		.retires_only = number("RIG_SIM_RETIRE_ONLY"),
		.no_peers = number("RIG_SIM_NO_PEERS"),
		.leaks_fail = number("RIG_SIM_LEAKS"),
		.verbose = number("RIG_SIM_VERBOSE"),
	};
}

const struct settings *settings(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_settings);
	return &environment;
}

CUresult complain(CUresult result, const char *format, ...)
{
	const char *path = settings()->complaints;
	int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
	char message[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	dprintf(file < 0 ? STDERR_FILENO : file, "CUDA: %s%s%s\n", entry_point ?: "",
		entry_point ? ": " : "", message);
	/* Nobody would hear of it otherwise. */
	if (file < 0)
		abort();
	close(file);
	return result;
}

void *allocate(size_t size)
{
	void *memory = calloc(1, size ?: 1);

	if (!memory) {
		complain(CUDA_SUCCESS, "the host has no %zu bytes for the simulator", size);
		abort();
	}
	return memory;
}

/* With a zero after it, for text. */
void *duplicate(const void *data, size_t size)
{
	return memcpy(allocate(size + 1), data, size);
}

uint64_t nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

void lock_driver(void)
{
	pthread_mutex_lock(&lock);
}

void unlock_driver(void)
{
	pthread_mutex_unlock(&lock);
}

void wait_on(pthread_cond_t *condition)
{
	pthread_cond_wait(condition, &lock);
}

void wait_for_change(void)
{
	wait_on(&changed);
}

void announce_change(void)
{
	pthread_cond_broadcast(&changed);
}

CUresult call_begin(struct call *call, const char *name)
{
	*call = (struct call){ 0 };
	entry_point = name;
	if (settings()->init_result == CUDA_ERROR_STUB_LIBRARY)
		return CUDA_ERROR_STUB_LIBRARY;
	if (in_host_function)
		return complain(CUDA_ERROR_NOT_PERMITTED, "called from a host function");
	if (forked)
		return CUDA_ERROR_NOT_INITIALIZED;
	lock_driver();
	call->locked = true;
	return initialised ? check_captures(name) : CUDA_ERROR_NOT_INITIALIZED;
}

void call_end(struct call *call)
{
	entry_point = NULL;
	if (call->context && !--call->context->calls && call->context->closing)
		announce_change();
	if (call->locked)
		unlock_driver();
}

CUresult call_in(struct call *call, struct context *context)
{
	if (context->closing)
		return complain(CUDA_ERROR_CONTEXT_IS_DESTROYED,
				"another thread is destroying the context");
	call->context = context;
	context->calls++;
	return context->error;
}

CUresult call_in_current(struct call *call)
{
	struct context *context;

	TRY(current_context(&context));
	return call_in(call, context);
}

static void after_fork(void)
{
	forked = true;
}

__attribute__((destructor)) static void at_exit(void)
{
	if (forked)
		return;
	lock_driver();
	complain_of_leaks(NULL);
	unlock_driver();
}

CUresult cuInit(unsigned int flags)
{
	struct call call __attribute__((cleanup(call_end)));
	CUresult refusal = call_begin(&call, __func__);

	if (!call.locked)
		return refusal;
	REQUIRE(!flags);
	if (!tried) {
		tried = true;
		init_result = settings()->init_result ?: list_devices();
		initialised = !init_result;
		pthread_atfork(NULL, NULL, after_fork);
	}
	return init_result;
}

/* The toolkit's own libraries ask for private tables. NVRTC does without. */
CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
	(void)id;
	REQUIRE(table);
	*table = NULL;
	return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int *version)
{
	REQUIRE(version);
	*version = settings()->version;
	return CUDA_SUCCESS;
}

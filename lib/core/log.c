// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/file.h"
#include "core/fork.h"
#include "core/log.h"

#define LINE_BYTES_MAX 2048

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int log_fd = -1;
static uint64_t started_ns;

HOLD_ACROSS_FORKS(start_lock)

static int open_log(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
	int number = errno;

	if (fd < 0)
		return error_set(-number, "cannot write %s, which RIG_LOG names: %s", path,
				 strerror(number));
	started_ns = clock_now_ns();
	log_fd = fd;
	log_line("rig", "version %s, process %d", RIG_VERSION, getpid());
	return 0;
}

int log_start(void)
{
	const char *path = environment_setting("RIG_LOG");
	int err = 0;

	pthread_mutex_lock(&start_lock);
	if (path && !log_is_on())
		err = open_log(path);
	pthread_mutex_unlock(&start_lock);
	return err;
}

bool log_is_on(void)
{
	return log_fd >= 0;
}

void log_line(const char *source, const char *format, ...)
{
	char line[LINE_BYTES_MAX];
	int number = errno;
	size_t length;
	va_list args;

	if (!log_is_on())
		return;
	length = snprintf(line, sizeof(line), "%.6f %.64s ",
			  (double)(clock_now_ns() - started_ns) / NS_PER_S, source);
	va_start(args, format);
	vsnprintf(line + length, sizeof(line) - length, format, args);
	va_end(args);
	length = strlen(line);
	line[length++] = '\n';
	while (write(log_fd, line, length) < 0 && errno == EINTR)
		;
	errno = number;
}

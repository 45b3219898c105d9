// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/bare/revoked.h"
#include "core/error.h"
#include "core/fork.h"

#define WATCHED_MAX 256

/* The start of a line of /proc/self/maps: "START-END MODE OFFSET MAJOR:MINOR INODE". */
enum {
	FIELD_START,
	FIELD_END,
	FIELD_MODE,
	FIELD_OFFSET,
	FIELD_MAJOR,
	FIELD_MINOR,
	FIELD_INODE,
	FIELD_COUNT,
};

static struct {
	_Atomic(atomic_bool *) flag; /* set last; NULL in a free entry */
	uint64_t major, minor, inode;
} watched[WATCHED_MAX];

static pthread_mutex_t watch_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction earlier;
static bool is_installed;

HOLD_ACROSS_FORKS(watch_lock)

/* The handler may call little, so this parses by hand. Returns true at the end of a line. */
static bool take_character(uint64_t *fields, unsigned int *field, char c)
{
	if (c == '\n')
		return true;
	if (*field == FIELD_COUNT)
		return false;
	if (c == ' ' || c == ':' || (c == '-' && *field == FIELD_START))
		++*field;
	else
		fields[*field] = fields[*field] * (*field == FIELD_INODE ? 10 : 16) +
				 (c > '9' ? c - 'a' + 10 : c - '0');
	return false;
}

static bool find_mapping(uintptr_t address, uint64_t fields[FIELD_COUNT])
{
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	unsigned int field = 0;
	bool found = false;
	char text[512];
	ssize_t got;

	if (fd < 0)
		return false;
	while (!found && (got = read(fd, text, sizeof(text))) > 0) {
		for (ssize_t i = 0; i < got; i++) {
			if (!take_character(fields, &field, text[i]))
				continue;
			found = fields[FIELD_START] <= address && address < fields[FIELD_END];
			if (found)
				break;
			memset(fields, 0, FIELD_COUNT * sizeof(*fields));
			field = 0;
		}
	}
	close(fd);
	return found;
}

static bool replace_mapping(uintptr_t address)
{
	uint64_t fields[FIELD_COUNT] = { 0 };

	if (!find_mapping(address, fields))
		return false;
	for (size_t i = 0; i < WATCHED_MAX; i++) {
		atomic_bool *flag = watched[i].flag;

		/* Another thread may have met the same mapping, and replaced it already. */
		if (flag && *flag && !fields[FIELD_INODE])
			return true;
		if (!flag || watched[i].inode != fields[FIELD_INODE] ||
		    watched[i].major != fields[FIELD_MAJOR] ||
		    watched[i].minor != fields[FIELD_MINOR])
			continue;
		*flag = true;
		return mmap((void *)(uintptr_t)fields[FIELD_START],
			    fields[FIELD_END] - fields[FIELD_START], PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
			    0) != MAP_FAILED;
	}
	return false;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	bool is_handled = info->si_code == BUS_ADRERR && replace_mapping((uintptr_t)info->si_addr);

	errno = saved_errno;
	if (is_handled)
		return;
	if (earlier.sa_flags & SA_SIGINFO) {
		earlier.sa_sigaction(number, info, context);
	} else if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) {
		earlier.sa_handler(number);
	} else if (earlier.sa_handler == SIG_DFL || info->si_code > 0) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

static void install(void)
{
	struct sigaction action = {
		.sa_sigaction = on_bus_error,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART,
	};

	if (!is_installed)
		is_installed = !sigaction(SIGBUS, &action, &earlier);
}

/* A handler that came later may call this one, which must then stay as it is. */
static void uninstall(void)
{
	struct sigaction present;

	if (is_installed && !sigaction(SIGBUS, NULL, &present) &&
	    present.sa_sigaction == on_bus_error)
		is_installed = sigaction(SIGBUS, &earlier, NULL);
}

int revoked_watch(int fd, atomic_bool *flag)
{
	struct stat node;
	size_t i = 0;

	if (fstat(fd, &node))
		return error_set(-EIO, "cannot examine the card's node: %s", strerror(errno));
	pthread_mutex_lock(&watch_lock);
	while (i < WATCHED_MAX && watched[i].flag)
		i++;
	if (i < WATCHED_MAX) {
		watched[i].major = major(node.st_dev);
		watched[i].minor = minor(node.st_dev);
		watched[i].inode = node.st_ino;
		watched[i].flag = flag;
		install();
	}
	pthread_mutex_unlock(&watch_lock);
	return i < WATCHED_MAX ? 0 : error_set(-EMFILE, "%d cards are open already", WATCHED_MAX);
}

void revoked_forget(atomic_bool *flag)
{
	bool is_needed = false;

	pthread_mutex_lock(&watch_lock);
	for (size_t i = 0; i < WATCHED_MAX; i++) {
		if (watched[i].flag == flag)
			watched[i].flag = NULL;
		is_needed |= !!watched[i].flag;
	}
	if (!is_needed)
		uninstall();
	pthread_mutex_unlock(&watch_lock);
}

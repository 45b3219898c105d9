// SPDX-License-Identifier: MIT
/*
 * The guest's first process. It follows the file /steps, which scripts/vm writes: records of the
 * form NAME=VALUE, each ended by a zero byte. Then it runs the command.
 */
#include <errno.h>
#include <limits.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "guest/init.h"
#include "guest/simctl.h"

/* The host's files are assembled here, and then become the root. */
#define NEW_ROOT "/host"
#define NINE_P	 "trans=virtio,version=9p2000.L,msize=262144,access=any"

static struct job job;
static size_t argument_count;

void die(const char *format, ...)
{
	int error = errno;
	va_list args;

	fputs("init: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fprintf(stderr, ": %s\n", strerror(error));
	reboot(RB_AUTOBOOT);
	_exit(1);
}

/* Valid until the next call. */
static const char *in_new_root(const char *path)
{
	static char full[PATH_MAX];

	snprintf(full, sizeof(full), NEW_ROOT "%s", path);
	return full;
}

static void mount_at(const char *source, const char *target, const char *type, unsigned long flags,
		     const char *options)
{
	mkdir(target, 0755);
	if (mount(source, target, type, flags, options))
		die("cannot mount %s on %s", source, target);
}

static void load_module(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || (syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST))
		die("cannot load %s", path);
	close(fd);
	unlink(path);
}

static void mount_root(const char *tag)
{
	static const struct {
		const char *type, *path;
	} own[] = {
		{ "proc", "/proc" },
		{ "sysfs", "/sys" },
		{ "debugfs", "/sys/kernel/debug" },
		{ "securityfs", "/sys/kernel/security" },
		{ "devtmpfs", "/dev" },
		{ "devpts", "/dev/pts" },
		{ "tmpfs", "/dev/shm" },
	};
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },
		{ "fd/0", "/dev/stdin" },
		{ "fd/1", "/dev/stdout" },
		{ "fd/2", "/dev/stderr" },
	};

	mount_at(tag, NEW_ROOT, "9p", MS_RDONLY, NINE_P ",cache=loose");
	mount_at("tmpfs", "/layers", "tmpfs", 0, NULL);
	for (size_t i = 0; i < sizeof(own) / sizeof(own[0]); i++)
		mount_at(own[i].type, in_new_root(own[i].path), own[i].type, 0, NULL);
	for (size_t i = 0; i < sizeof(links) / sizeof(links[0]); i++)
		if (symlink(links[i][0], in_new_root(links[i][1])))
			die("cannot make %s", links[i][1]);
}

/* The host's files stay visible under a layer in memory. "." spares the path from any quoting. */
static void make_writable(const char *path)
{
	static unsigned int count;
	char upper[32], work[32], options[128];

	snprintf(upper, sizeof(upper), "/layers/upper%u", count);
	snprintf(work, sizeof(work), "/layers/work%u", count++);
	snprintf(options, sizeof(options), "lowerdir=.,upperdir=%s,workdir=%s", upper, work);
	if (chdir(in_new_root(path)) || mkdir(upper, 0) || chmod(upper, 01777) || mkdir(work, 0700))
		die("cannot make %s writable", path);
	mount_at("overlay", in_new_root(path), "overlay", 0, options);
}

static void mount_share(const char *path)
{
	static unsigned int count;
	char tag[32];

	snprintf(tag, sizeof(tag), "share%u", count++);
	mount_at(tag, in_new_root(path), "9p", 0, NINE_P ",cache=mmap");
}

/* Shows the files of the initramfs's /added in a folder of the host's, read-only. */
static void add_files(const char *path)
{
	if (chdir(in_new_root(path)))
		die("cannot enter %s", path);
	mount_at("overlay", in_new_root(path), "overlay", MS_RDONLY, "lowerdir=/added:.");
}

static void show_module(const char *path)
{
	mount_at("/added/rig.ko", in_new_root(path), NULL, MS_BIND | MS_RDONLY, NULL);
}

static void enter(const char *path)
{
	if (chdir(NEW_ROOT) || mount(".", "/", NULL, MS_MOVE, NULL) || chroot(".") || chdir("/") ||
	    chdir(path))
		die("cannot enter %s", path);
}

static void set_variable(const char *assignment)
{
	if (putenv((char *)assignment))
		die("cannot set %s", assignment);
}

static void add_argument(const char *argument)
{
	job.argv = reallocarray(job.argv, argument_count + 2, sizeof(*job.argv));
	if (!job.argv)
		die("cannot hold the command");
	job.argv[argument_count++] = (char *)argument;
	job.argv[argument_count] = NULL;
}

/* "merged", or a terminal's "ROWS COLUMNS". */
static void choose_streams(const char *how)
{
	char *end;

	job.streams = strcmp(how, "merged") ? STREAMS_TERMINAL : STREAMS_MERGED;
	job.rows = strtoul(how, &end, 10);
	job.columns = strtoul(end, NULL, 10);
}

static void follow(char *record)
{
	static const struct {
		const char *name;
		void (*run)(const char *value);
	} steps[] = {
		{ "load", load_module },
		{ "root", mount_root },
		{ "writable", make_writable },
		{ "share", mount_share },
		{ "add", add_files },
		{ "module", show_module },
		{ "enter", enter },
		{ "env", set_variable },
		{ "arg", add_argument },
		{ "streams", choose_streams },
	};
	const char *name = strsep(&record, "=");

	for (size_t i = 0; record && i < sizeof(steps) / sizeof(steps[0]); i++) {
		if (!strcmp(steps[i].name, name)) {
			steps[i].run(record);
			return;
		}
	}
	errno = EINVAL;
	die("unknown step '%s'", name);
}

int main(void)
{
	FILE *steps = fopen("/steps", "re");
	char held[1024];

	if (!steps)
		die("cannot open /steps");
	clearenv();
	for (;;) {
		char *record = NULL; /* kept, as the environment and the command point into it */
		size_t size = 0;

		if (getdelim(&record, &size, '\0', steps) < 0) {
			free(record);
			break;
		}
		follow(record);
	}
	fclose(steps);
	if (!simctl(held, sizeof(held), "booted") || setenv("RIG_SIM_CARDS", held, 1) ||
	    setenv("RIG_BENCH_SIMULATED", "1", 1))
		die("cannot reach the device server");
	run_job(&job);
	for (;;)
		pause();
}

// SPDX-License-Identifier: MIT
/* QEMU's command line and process, and the qtest link that writes to the guest's addresses. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "pci/server.h"

#define COUNTED_TSC_KHZ 1000000
#define MAX_ARGUMENTS	1024
#define QEMU_ECAM_BASE	0xe0000000

static const char *arguments[MAX_ARGUMENTS + 1];
static size_t argument_count = 1;
static int their_sockets[3];
static size_t socket_count;
static int qtest = -1, monitor = -1;
static pid_t qemu;
static bool guest_is_running;

static void add_argument(const char *argument)
{
	if (argument_count == MAX_ARGUMENTS)
		fatal(EXIT_USAGE, "the machine has too many devices");
	arguments[argument_count++] = argument;
}

void qemu_option(const char *name, const char *format, ...)
{
	va_list args;
	char *value;
	int length;

	va_start(args, format);
	length = vasprintf(&value, format, args);
	va_end(args);
	if (length < 0)
		fatal(EXIT_BENCH_FAILED, "out of memory");
	add_argument(name);
	add_argument(value);
}

int qemu_socket(int *theirs)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) || fcntl(pair[0], F_SETFD, FD_CLOEXEC))
		fatal(EXIT_BENCH_FAILED, "cannot make a socket: %s", strerror(errno));
	their_sockets[socket_count++] = pair[1];
	*theirs = pair[1];
	return pair[0];
}

/* QEMU's option syntax doubles a comma. */
static char *escape(const char *path)
{
	char *escaped = sim_alloc(2 * strlen(path) + 1), *out = escaped;

	for (; *path; path++) {
		*out++ = *path;
		if (*path == ',')
			*out++ = ',';
	}
	return escaped;
}

static void add_folder(const char *tag, const char *path, bool read_only)
{
	char *escaped = escape(path);

	qemu_option("-fsdev", "local,id=%s,path=%s,security_model=none,multidevs=remap,readonly=%s",
		    tag, escaped, read_only ? "on" : "off");
	qemu_option("-device", "virtio-9p-device,fsdev=%s,mount_tag=%s", tag, tag);
	free(escaped);
}

static int add_socket(const char *id)
{
	int theirs, ours = qemu_socket(&theirs);

	qemu_option("-chardev", "socket,id=%s,fd=%d", id, theirs);
	return ours;
}

/* Takes the least disturbed of several readings of the two clocks. */
static void read_clocks(uint64_t *ns, uint64_t *ticks)
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < 8; i++) {
		uint64_t before = __rdtsc(), now = sim_now_ns(), spent = __rdtsc() - before;

		if (spent <= best) {
			best = spent;
			*ns = now;
			*ticks = before;
		}
	}
}

/* The guest's counter is the host's. Linux's own calibration fails or hangs on a busy host. */
static uint64_t tsc_khz(void)
{
	uint64_t start_ns = 0, start = 0, end_ns = 0, end = 0;

	read_clocks(&start_ns, &start);
	usleep(10000);
	read_clocks(&end_ns, &end);
	return (double)(end - start) * 1e6 / (double)(end_ns - start_ns);
}

static void add_kernel(const struct machine *machine)
{
	char *log = escape(machine->console_log);

	qemu_option("-chardev", "file,id=console,path=%s", log);
	qemu_option("-serial", "chardev:console");
	qemu_option("-kernel", "%s", machine->kernel);
	qemu_option("-initrd", "%s", machine->initrd);
	qemu_option("-append", "tsc_early_khz=%" PRIu64 " tsc=reliable memmap=%u$%#x %s",
		    machine->counts_instructions ? COUNTED_TSC_KHZ : tsc_khz(),
		    MMIO32_BASE + MMIO32_SIZE - MAILBOX_ADDRESS, MAILBOX_ADDRESS, machine->append);
	free(log);
}

void qemu_describe(const struct machine *machine)
{
	/* QEMU 10 cannot create a proxy on q35 without KVM. */
	qemu_option("-machine", "microvm,acpi=on,pcie=on,rtc=on,memory-backend=ram");
	/* The proxy drops QEMU's lock while it waits, which two CPU threads would deadlock on. */
	qemu_option("-accel", "tcg,thread=single");
	/*
	 * QEMU 7.2's cmpxchg16b can leave an earlier comparison's operand in the flags. Linux's
	 * allocator uses it, and then double faults now and then.
	 */
	qemu_option("-cpu", "max,phys-bits=44,la57=off,erms=off,fsrm=off,cx16=off");
	/* SeaBIOS, the default of QEMU 10, puts the ACPI tables where the initramfs then lands. */
	qemu_option("-bios", "qboot.rom");
	if (machine->counts_instructions)
		qemu_option("-icount", "shift=1");
	qemu_option("-smp", "%" PRIu64, machine->cpus);
	qemu_option("-display", "none");
	add_argument("-nodefaults");
	add_argument("-no-user-config");
	add_argument("-no-reboot");
	add_argument("-S");
	ram_create(machine->memory);
	add_kernel(machine);

	qtest = add_socket("qtest");
	qemu_option("-qtest", "chardev:qtest");
	qemu_option("-qtest-log", "none");
	monitor = add_socket("monitor");
	qemu_option("-mon", "chardev=monitor");

	add_folder("root", "/", true);
	for (size_t i = 0; i < machine->share_count; i++) {
		char tag[32];

		snprintf(tag, sizeof(tag), "share%zu", i);
		add_folder(tag, machine->shares[i], false);
	}
}

static void become_qemu(const struct machine *machine, pid_t server)
{
	int log = open(machine->qemu_log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	int null = open("/dev/null", O_RDONLY | O_CLOEXEC);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* Its own group keeps a terminal's Ctrl-C from reaching it before the server. */
	setpgid(0, 0);
	if (getppid() == server && log >= 0 && null >= 0 && dup2(null, STDIN_FILENO) >= 0 &&
	    dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0)
		execvp(machine->qemu, (char **)arguments);
	perror(machine->qemu);
	_exit(1);
}

void qemu_start(const struct machine *machine)
{
	pid_t server = getpid();

	arguments[0] = machine->qemu;
	qemu = fork();
	if (qemu < 0)
		fatal(EXIT_BENCH_FAILED, "cannot start QEMU: %s", strerror(errno));
	if (!qemu)
		become_qemu(machine, server);
	while (socket_count)
		close(their_sockets[--socket_count]);
}

void qemu_resume(void)
{
	static const char command[] = "cont\n";

	guest_is_running = true;
	if (!write_all(monitor, command, strlen(command)))
		qemu_is_gone();
}

/* Safe in a signal handler. */
void qemu_stop(void)
{
	if (qemu > 0) {
		kill(qemu, SIGKILL);
		waitpid(qemu, NULL, 0);
		qemu = 0;
	}
}

void qemu_is_gone(void)
{
	fatal(EXIT_BENCH_FAILED, "the machine stopped before the command ended");
}

void qemu_write32(uint64_t address, uint32_t value)
{
	char line[64], reply[3];
	int length = snprintf(line, sizeof(line), "writel %#" PRIx64 " %#x\n", address, value);

	if (!write_all(qtest, line, length))
		qemu_is_gone();
	/* Only at the start does QEMU need answers in order to finish a write. */
	while (!guest_is_running && !proxy_serve(qtest, SIM_TICK_NS))
		;
	if (!read_all(qtest, reply, sizeof(reply)) || memcmp(reply, "OK\n", sizeof(reply)))
		qemu_is_gone();
}

void qemu_config_write(unsigned int devfn, unsigned int offset, uint32_t value)
{
	qemu_write32(QEMU_ECAM_BASE + devfn * PCI_CFG_SPACE_EXP_SIZE + offset, value);
}

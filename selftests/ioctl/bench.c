// SPDX-License-Identifier: MIT
#include "ioctl/bench.h"

#include <linux/capability.h>
#include <linux/pci_regs.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "sim/guest/simctl.h"

void bench_fail(const char *file, int line, const char *what)
{
	printf("# %s:%d: failed: %s (errno is %s)\n", file, line, what, strerror(errno));
	fflush(stdout);
	_exit(1);
}

int call(int fd, unsigned long request, void *args)
{
	return ioctl(fd, request, args) ? errno : 0;
}

int call_plain(int fd, unsigned long request)
{
	return call(fd, request, &ARGS(plain));
}

int set_master(int fd, bool enable)
{
	return call(fd, RIG_IOC_SET_MASTER, &ARGS(set_master, .enable = enable));
}

int reset(int fd, uint32_t method)
{
	return call(fd, RIG_IOC_RESET, &ARGS(reset, .method = method));
}

int dma_free(int fd, uint32_t handle)
{
	return call(fd, RIG_IOC_DMA_FREE, &ARGS(dma_free, .handle = handle));
}

int enable_irq(int fd, uint32_t type, int eventfd)
{
	return call(fd, RIG_IOC_IRQ_ENABLE,
		    &ARGS(irq_enable, .type = type, .count = 1, .eventfds = (uintptr_t)&eventfd));
}

static int open_formatted(int flags, const char *format, va_list args)
{
	char path[128];

	vsnprintf(path, sizeof(path), format, args);
	return open(path, flags | O_CLOEXEC);
}

static int __attribute__((format(printf, 2, 3))) open_path(int flags, const char *format, ...)
{
	va_list args;
	int fd;

	va_start(args, format);
	fd = open_formatted(flags, format, args);
	va_end(args);
	return fd;
}

void write_file(const char *text, const char *path_format, ...)
{
	va_list args;
	int fd;

	va_start(args, path_format);
	fd = open_formatted(O_WRONLY, path_format, args);
	va_end(args);
	MUST(fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text));
	close(fd);
}

const char *read_file(const char *path_format, ...)
{
	static char line[256];
	va_list args;
	ssize_t got;
	int fd;

	va_start(args, path_format);
	fd = open_formatted(O_RDONLY, path_format, args);
	va_end(args);
	MUST(fd >= 0);
	got = read(fd, line, sizeof(line) - 1);
	MUST(got >= 0);
	close(fd);
	line[got] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return line;
}

int open_error(enum card card)
{
	int fd = open_path(O_RDWR, "/dev/rig%d", card);

	return fd < 0 ? errno : close(fd);
}

int proc_error(enum card card, const char *file)
{
	int fd = open_path(O_RDONLY, "/proc/rig%d/%s", card, file);
	char byte;
	int err;

	MUST(fd >= 0);
	err = read(fd, &byte, 1) < 0 ? errno : 0;
	close(fd);
	return err;
}

const char *bus_of(enum card card)
{
	static char buses[RADEON + 1][32];

	if (!buses[card][0])
		snprintf(buses[card], sizeof(buses[card]), "%.31s",
			 read_file("/proc/rig%d/bus", card));
	return buses[card];
}

int open_card(enum card card)
{
	int fd = open_path(O_RDWR, "/dev/rig%d", card);

	if (fd < 0 && errno == ENOENT) {
		write_file(bus_of(card), "/sys/bus/pci/drivers/rig/bind");
		fd = open_path(O_RDWR, "/dev/rig%d", card);
	}
	MUST(fd >= 0);
	return fd;
}

int open_running(enum card card)
{
	int fd = open_card(card);

	sim_set_dma_latency(card, 0);
	falcon_reset(fd);
	MUST(!call_plain(fd, RIG_IOC_DECLARE_RESET_DONE));
	MUST(!set_master(fd, true));
	return fd;
}

void unbind(enum card card)
{
	write_file(bus_of(card), "/sys/bus/pci/drivers/rig/unbind");
}

bool has_iommu(void)
{
	return !access("/sys/class/iommu/dmar0", F_OK);
}

struct rig_ioc_info info_of(int fd)
{
	struct rig_ioc_info info = ARGS(info);

	MUST(!call(fd, RIG_IOC_INFO, &info));
	return info;
}

struct rig_ioc_bar_info bar_of(int fd, uint32_t role)
{
	struct rig_ioc_bar_info bar = ARGS(bar_info, .role = role);

	MUST(!call(fd, RIG_IOC_BAR_INFO, &bar));
	return bar;
}

uint32_t config_word(int fd, uint32_t offset)
{
	struct rig_ioc_config access = ARGS(config, .offset = offset, .width = 2);

	MUST(!call(fd, RIG_IOC_CONFIG_READ, &access));
	return access.value;
}

uint32_t find_capability(int fd, uint8_t id)
{
	uint32_t at = config_word(fd, PCI_CAPABILITY_LIST) & 0xff;

	while (at && (config_word(fd, at) & 0xff) != id)
		at = config_word(fd, at) >> 8;
	MUST(at);
	return at;
}

volatile uint32_t *map(int fd, uint64_t offset, size_t length)
{
	void *view = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	MUST(view != MAP_FAILED);
	return view;
}

volatile uint32_t *map_bar(int fd, uint32_t role, size_t length)
{
	return map(fd, bar_of(fd, role).mmap_offset, length);
}

struct rig_ioc_dma_alloc dma_alloc(int fd, uint64_t length)
{
	struct rig_ioc_dma_alloc request = ARGS(dma_alloc, .length = length);

	MUST(!call(fd, RIG_IOC_DMA_ALLOC, &request));
	return request;
}

void *anonymous_pages(size_t length, int sharing)
{
	void *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);

	MUST(pages != MAP_FAILED);
	return pages;
}

struct rig_dma_region dma_pin(int fd, void *pages, size_t length)
{
	struct rig_ioc_dma_pin request =
		ARGS(dma_pin, .address = (uintptr_t)pages, .length = length);

	MUST(!call(fd, RIG_IOC_DMA_PIN, &request));
	return request.region;
}

uint64_t dma_address(int fd, struct rig_dma_region region, uint64_t offset)
{
	struct rig_dma_segment segment = {};

	for (uint32_t i = 0; offset >= segment.length; i++) {
		offset -= segment.length;
		MUST(!call(fd, RIG_IOC_DMA_SEGMENTS,
			   &ARGS(dma_segments, .handle = region.handle, .first = i, .count = 1,
				 .segments = (uintptr_t)&segment)));
	}
	return segment.dma_address + offset;
}

void sim(enum card card, const char *command)
{
	MUST(simctl(NULL, 0, "%s %s", bus_of(card), command));
}

void sim_set_dma_latency(enum card card, unsigned int us)
{
	MUST(simctl(NULL, 0, "%s dma-latency %u", bus_of(card), us));
}

uint64_t sim_count(enum card card, const char *counter)
{
	return simctl_counter(bus_of(card), counter);
}

bool sim_is_master(enum card card)
{
	char reply[128];

	MUST(simctl(reply, sizeof(reply), "%s state", bus_of(card)));
	return strstr(reply, "master=1");
}

static sigjmp_buf after_sigbus;

static void on_sigbus(int number)
{
	siglongjmp(after_sigbus, number);
}

bool read_gives_sigbus(const volatile uint32_t *word)
{
	MUST(!sigaction(SIGBUS,
			&(struct sigaction){ .sa_handler = on_sigbus, .sa_flags = SA_RESETHAND },
			NULL));
	if (sigsetjmp(after_sigbus, 1))
		return true;
	(void)*word;
	signal(SIGBUS, SIG_DFL);
	return false;
}

uint64_t pinned_bytes(pid_t pid)
{
	int fd = open_path(O_RDONLY, "/proc/%d/status", pid);
	char status[4096] = "";
	const char *line;

	MUST(fd >= 0 && read(fd, status, sizeof(status) - 1) > 0);
	close(fd);
	line = strstr(status, "VmPin:");
	MUST(line);
	return strtoull(line + strlen("VmPin:"), NULL, 10) * 1024;
}

void drop_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	MUST(!syscall(SYS_capget, &header, sets));
	sets[CAP_TO_INDEX(capability)].effective &= ~CAP_TO_MASK(capability);
	MUST(!syscall(SYS_capset, &header, sets));
}

int log_start(void)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	MUST(log >= 0 && lseek(log, 0, SEEK_END) >= 0);
	return log;
}

bool log_has(int log, const char *text)
{
	char record[8192];
	ssize_t got;

	while ((got = read(log, record, sizeof(record))) > 0)
		if (memmem(record, got, text, strlen(text)))
			return true;
	return false;
}

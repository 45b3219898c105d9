// SPDX-License-Identifier: MIT
/*
 * Each allocation, and each copy to or from the caller, failing in turn: by the debug kernel's
 * fail-nth, for n = 1, 2, ... until a call gets through with nothing left to fail. The count on the
 * command line is the largest n that a step may need.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "stress/stress.h"

#define DEBUGFS "/sys/kernel/debug"
/* From Linux's Documentation/arch/x86/x86_64/mm.rst. */
#define MODULES_START "0xffffffffa0000000"

/* The parts of Linux 6.12 that do not survive a failed allocation of their own, and get none. */
enum spared {
	SPARE_NOTHING,
	SPARE_IOMMU_TABLES,  /* leaves the entries that it has already written */
	SPARE_DMA_DEBUG,     /* turns itself off */
	SPARE_IRQ_FILES,     /* later warns about each file that it could not make */
	SPARE_ACPI_ROUTING,  /* frees a node of the namespace that is still in use */
	SPARE_RESOURCE_SORT, /* panics */
	SPARED_COUNT,
};

static struct {
	const char *function, *inlined_in;
	char start[24], end[24];
} spared[SPARED_COUNT] = {
	[SPARE_NOTHING] = { .start = "0", .end = "0" },
	[SPARE_IOMMU_TABLES] = { .function = "intel_iommu_map_pages" },
	[SPARE_DMA_DEBUG] = { .function = "add_dma_entry" },
	[SPARE_IRQ_FILES] = { .function = "register_irq_proc" },
	[SPARE_ACPI_ROUTING] = { .function = "acpi_pci_irq_enable" },
	[SPARE_RESOURCE_SORT] = { .function = "pdev_sort_resources",
				  .inlined_in = "__dev_sort_resources" },
};

struct step {
	const char *name;
	enum card card;
	/* Makes ready for an attempt, which returns 0 or an errno. */
	void (*before)(void);
	int (*attempt)(void);
	/* Checks a success. */
	void (*after)(void);
	enum spared spares;
};

static int fail_nth, fd = -1, peer_fd, event;
static enum card card;
static uint32_t handle;
static void *pages;

/* Arms the failure at the last moment, so that it can only strike in the call itself. */
static unsigned long nth;
static bool struck;

static void arm(void)
{
	char text[32];
	int length = snprintf(text, sizeof(text), "%lu", nth);

	MUST(pwrite(fail_nth, text, length, 0) == length);
}

/* These two calls copy from and to the caller, so a failure that is still due may strike them. */
static int disarm(bool failed)
{
	int error = failed ? errno : 0;
	char left[32] = "";

	struck = pread(fail_nth, left, sizeof(left) - 1, 0) > 0 && left[0] == '0';
	MUST(pwrite(fail_nth, "0", 1, 0) == 1 || errno == EFAULT);
	return error;
}

static int armed_call(unsigned long request, void *args)
{
	arm();
	return disarm(call(fd, request, args));
}

static int armed_bind(void)
{
	int file = open("/sys/bus/pci/drivers/rig/bind", O_WRONLY), error;
	const char *bus = bus_of(card);

	MUST(file >= 0);
	arm();
	error = disarm(write(file, bus, strlen(bus)) < 0);
	close(file);
	return error;
}

static int armed_open(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/rig%d", card);
	arm();
	fd = open(path, O_RDWR);
	return disarm(fd < 0);
}

static int armed_map_and_fault(void)
{
	struct rig_ioc_dma_alloc memory = dma_alloc(fd, MIB);
	volatile char *view;
	int error;

	arm();
	view = mmap(NULL, MIB, PROT_READ, MAP_SHARED, fd, memory.mmap_offset);
	error = disarm(view == MAP_FAILED || *view);
	MUST(error || !munmap((void *)view, MIB));
	MUST(!dma_free(fd, memory.region.handle));
	return error;
}

#define ATTEMPT(function, REQUEST, type, ...)                                   \
	static int function(void)                                               \
	{                                                                       \
		return armed_call(RIG_IOC_##REQUEST, &ARGS(type, __VA_ARGS__)); \
	}

static struct rig_dma_segment segment;
static uint64_t next_length;

/* clang-format off */
ATTEMPT(try_info, INFO, info)
ATTEMPT(try_bar_info, BAR_INFO, bar_info, .role = RIG_BAR_VRAM)
ATTEMPT(try_resize, BAR_RESIZE, bar_resize, .role = RIG_BAR_VRAM, .length = next_length)
ATTEMPT(try_alloc, DMA_ALLOC, dma_alloc, .length = 2 * MIB + 7 * PAGE)
ATTEMPT(try_contiguous, DMA_ALLOC, dma_alloc, .flags = RIG_DMA_CONTIGUOUS, .length = 5 * PAGE)
ATTEMPT(try_pin, DMA_PIN, dma_pin, .address = (uintptr_t)pages, .length = 8 * PAGE)
ATTEMPT(try_peer, DMA_MAP_PEER, dma_map_peer, .peer_fd = peer_fd, .role = RIG_BAR_VRAM,
	       .length = 4 * MIB)
ATTEMPT(try_segments, DMA_SEGMENTS, dma_segments, .handle = handle, .count = 1,
	.segments = (uintptr_t)&segment)
ATTEMPT(try_free, DMA_FREE, dma_free, .handle = handle)
ATTEMPT(try_msi, IRQ_ENABLE, irq_enable, .type = RIG_IRQ_MSI, .count = 1, .eventfds = (uintptr_t)&event)
ATTEMPT(try_msix, IRQ_ENABLE, irq_enable, .type = RIG_IRQ_MSIX, .count = 1, .eventfds = (uintptr_t)&event)
ATTEMPT(try_irq_disable, IRQ_DISABLE, plain)
ATTEMPT(try_master, SET_MASTER, set_master, .enable = 1)
ATTEMPT(try_config_read, CONFIG_READ, config, .width = 4)
ATTEMPT(try_config_write, CONFIG_WRITE, config, .offset = 0xffc, .width = 4)
ATTEMPT(try_function_reset, RESET, reset, .method = RIG_RESET_FUNCTION)
ATTEMPT(try_bus_reset, RESET, reset, .method = RIG_RESET_BUS)
ATTEMPT(try_save, SAVE_STATE, plain)
ATTEMPT(try_restore, RESTORE_STATE, plain)
ATTEMPT(try_reset_done, DECLARE_RESET_DONE, plain)
ATTEMPT(try_quiet, DECLARE_QUIET, plain)
ATTEMPT(try_lock, LOCK, plain)
ATTEMPT(try_unlock, UNLOCK, plain)
/* clang-format on */

static void close_card(void)
{
	if (fd >= 0) {
		MUST(!call_plain(fd, RIG_IOC_DECLARE_RESET_DONE));
		MUST(!call_plain(fd, RIG_IOC_DECLARE_QUIET));
		close(fd);
	}
	fd = -1;
}

static void unbind_card(void)
{
	close_card();
	if (open_error(card) != ENOENT) {
		fd = open_card(card);
		close_card();
		unbind(card);
	}
}

/* A probe that says it succeeded has made a card that works. */
static void use_card(void)
{
	MUST(!open_error(card));
	fd = open_card(card);
	MUST(!dma_free(fd, dma_alloc(fd, PAGE).region.handle));
}

/* A BAR only grows, so it is put back from outside. */
static void shrink_bar(void)
{
	uint32_t index = bar_of(fd, RIG_BAR_VRAM).index;

	unbind_card();
	write_file("8", "/sys/bus/pci/devices/%s/resource%u_resize", bus_of(card), index);
	fd = open_card(card);
	next_length = 512 * MIB;
}

static void fresh_pages(void)
{
	MUST(!madvise(pages, 8 * PAGE, MADV_DONTNEED));
}

static void allocate(void)
{
	handle = dma_alloc(fd, PAGE).region.handle;
}

static void enable_msi(void)
{
	MUST(!enable_irq(fd, RIG_IRQ_MSI, event));
}

static void save_state(void)
{
	MUST(!call_plain(fd, RIG_IOC_SAVE_STATE));
}

static void lock(void)
{
	MUST(!call_plain(fd, RIG_IOC_LOCK));
}

static const struct step steps[] = {
	{ "open", MAIN, close_card, armed_open, NULL, SPARE_NOTHING },
	{ "mmap_and_fault", MAIN, NULL, armed_map_and_fault, NULL, SPARE_NOTHING },
	{ "info", MAIN, NULL, try_info, NULL, SPARE_NOTHING },
	{ "bar_info", MAIN, NULL, try_bar_info, NULL, SPARE_NOTHING },
	{ "dma_alloc", MAIN, NULL, try_alloc, NULL, SPARE_IOMMU_TABLES },
	{ "dma_alloc_contiguous", MAIN, NULL, try_contiguous, NULL, SPARE_IOMMU_TABLES },
	{ "dma_pin", MAIN, fresh_pages, try_pin, NULL, SPARE_IOMMU_TABLES },
	{ "dma_map_peer", MAIN, NULL, try_peer, NULL, SPARE_IOMMU_TABLES },
	{ "dma_segments", MAIN, allocate, try_segments, NULL, SPARE_NOTHING },
	{ "dma_free", MAIN, allocate, try_free, NULL, SPARE_NOTHING },
	{ "irq_enable_msi", MAIN, NULL, try_msi, NULL, SPARE_IRQ_FILES },
	{ "irq_enable_msix", HOPPER, NULL, try_msix, NULL, SPARE_IRQ_FILES },
	{ "irq_disable", MAIN, enable_msi, try_irq_disable, NULL, SPARE_NOTHING },
	{ "set_master", MAIN, NULL, try_master, NULL, SPARE_NOTHING },
	{ "config_read", MAIN, NULL, try_config_read, NULL, SPARE_NOTHING },
	{ "config_write", MAIN, NULL, try_config_write, NULL, SPARE_NOTHING },
	{ "function_reset", MAIN, NULL, try_function_reset, NULL, SPARE_NOTHING },
	{ "bus_reset", WITH_AUDIO, NULL, try_bus_reset, NULL, SPARE_NOTHING },
	{ "save_state", MAIN, NULL, try_save, NULL, SPARE_NOTHING },
	{ "restore_state", MAIN, save_state, try_restore, NULL, SPARE_NOTHING },
	{ "declare_reset_done", MAIN, save_state, try_reset_done, NULL, SPARE_NOTHING },
	{ "declare_quiet", MAIN, NULL, try_quiet, NULL, SPARE_NOTHING },
	{ "lock", MAIN, NULL, try_lock, NULL, SPARE_NOTHING },
	{ "unlock", MAIN, lock, try_unlock, NULL, SPARE_NOTHING },
};

static const struct step resize = { "bar_resize", MAIN, shrink_bar,
				    try_resize,	  NULL, SPARE_RESOURCE_SORT };

static const struct step probes[] = {
	{ "probe_of_an_nvidia_card", NO_RESET, unbind_card, armed_bind, use_card,
	  SPARE_ACPI_ROUTING },
	{ "probe_of_an_amd_card", RADEON, unbind_card, armed_bind, use_card, SPARE_ACPI_ROUTING },
};

/*
 * The kernel's own helpers turn some failed allocations into ENOSPC, and a BAR's reservation into
 * EBUSY.
 */
static bool names_exhaustion(const struct step *step, int error)
{
	bool reserves_bars = step->attempt == armed_bind || step->attempt == try_resize;

	return error == ENOMEM || error == EFAULT || error == ENOSPC ||
	       (error == EBUSY && reserves_bars);
}

static uint64_t fingerprint(void)
{
	return fd < 0 ? 0 : pinned_bytes(getpid()) << 8 | info_of(fd).status;
}

/* Each attempt is a new owner's. After a refusal nothing has changed, and a retry works. */
static bool attempt_is_refused(const struct step *step, unsigned long n)
{
	uint64_t before;
	bool was_struck;
	int error;

	fd = open_card(card);
	MUST(!call_plain(fd, RIG_IOC_DECLARE_RESET_DONE));
	if (step->before)
		step->before();
	before = fingerprint();
	nth = n;
	error = step->attempt();
	was_struck = struck;
	if (error) {
		if (!was_struck || !names_exhaustion(step, error) || fingerprint() != before)
			printf("# %s, failure %lu: %s\n", step->name, n, strerror(error));
		MUST(was_struck && names_exhaustion(step, error) && fingerprint() == before);
		nth = 0;
		MUST(!step->attempt());
	}
	if (step->after)
		step->after();
	close_card();
	MUST(!pinned_bytes(getpid()));
	struck = was_struck;
	return error;
}

/* A function ends where the next symbol starts. */
static void find_spared_functions(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[1024], address[17], name[256] = "", *end = NULL;

	MUST(symbols);
	while (fgets(line, sizeof(line), symbols)) {
		MUST(sscanf(line, "%16s %*c %255[^.\t\n]", address, name) >= 1);
		if (end)
			sprintf(end, "0x%s", address);
		end = NULL;
		for (size_t i = SPARE_NOTHING + 1; i < SPARED_COUNT; i++) {
			bool stands_in = !spared[i].start[0] && spared[i].inlined_in &&
					 !strcmp(name, spared[i].inlined_in);

			if (!stands_in && strcmp(name, spared[i].function))
				continue;
			sprintf(spared[i].start, "0x%s", address);
			end = spared[i].end;
		}
		name[0] = '\0';
	}
	fclose(symbols);
	for (size_t i = 0; i < SPARED_COUNT; i++)
		MUST(spared[i].end[0]);
}

static void spare_from(const char *kind, enum spared part)
{
	write_file(spared[part].start, DEBUGFS "/%s/reject-start", kind);
	write_file(spared[part].end, DEBUGFS "/%s/reject-end", kind);
}

/* Each allocator can spare one part. A mapping has two, of which only the tables take pages. */
static void spare(enum spared part)
{
	spare_from("fail_page_alloc", part);
	spare_from("failslab", part == SPARE_IOMMU_TABLES ? SPARE_DMA_DEBUG : part);
}

static void run_step(const struct step *step, unsigned long limit)
{
	unsigned long n = 0, refusals = 0;

	card = step->card;
	spare(step->spares);
	do {
		MUST(++n <= limit);
		refusals += attempt_is_refused(step, n);
	} while (struck);
	printf("# %lu failures, of which %lu were refusals\n", n - 1, refusals);
	MUST(refusals);
	stress_passed("%s_survives_each_failure", step->name);
}

/* Most of a bind is the driver core's own work, which is no test of rig.ko. */
static void fail_only_below_modules(const char *start)
{
	static const char *const kinds[] = { "failslab", "fail_page_alloc", "fail_usercopy" };

	for (size_t i = 0; i < COUNT(kinds); i++)
		write_file(start, DEBUGFS "/%s/require-start", kinds[i]);
}

int main(int argc, char **argv)
{
	static const char *const settings[][2] = {
		{ "failslab/ignore-gfp-wait", "0" },
		{ "failslab/verbose", "0" },
		{ "fail_page_alloc/ignore-gfp-wait", "0" },
		{ "fail_page_alloc/ignore-gfp-highmem", "0" },
		{ "fail_page_alloc/min-order", "0" },
		{ "fail_page_alloc/verbose", "0" },
		{ "fail_usercopy/verbose", "0" },
	};
	uint64_t unused;
	unsigned long limit = stress_start(argc, argv, &unused);

	for (size_t i = 0; i < COUNT(settings); i++)
		write_file(settings[i][1], DEBUGFS "/%s", settings[i][0]);
	find_spared_functions();
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	event = eventfd(0, 0);
	MUST(fail_nth >= 0 && event >= 0);
	pages = anonymous_pages(8 * PAGE, MAP_PRIVATE);
	peer_fd = open_card(PEER);
	for (size_t i = 0; i < COUNT(steps); i++)
		run_step(&steps[i], limit);
	if (getenv("STRESS_IOCTLS_ONLY"))
		return stress_finish();
	fail_only_below_modules(MODULES_START);
	for (size_t i = 0; i < COUNT(probes); i++)
		run_step(&probes[i], limit);
	fail_only_below_modules("0");
	run_step(&resize, limit);
	return stress_finish();
}

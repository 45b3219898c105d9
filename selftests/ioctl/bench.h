/* SPDX-License-Identifier: MIT */
/*
 * For the tests of /dev/rigN, which run in scripts/vm with rig.ko loaded. Each test is a process of
 * its own, so what it opens is closed for it. A helper that cannot do its job ends the test.
 */
#ifndef IOCTL_BENCH_H
#define IOCTL_BENCH_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/types.h>
#include <unistd.h>

#include <uapi/rig.h>

#define PAGE	    4096ull
#define MIB	    (1ull << 20)
#define PATIENCE_MS 120000

/* The cards that `run` asks for, by their numbers. */
enum card {
	NO_RESET,   /* a tu102 on the root bus, with no function reset */
	MAIN,	    /* a ga106 */
	PEER,	    /* another */
	WITH_AUDIO, /* another, with an audio function and no function reset */
	HOPPER,	    /* a gh100 */
	RADEON,	    /* a gfx1100 */
};

#define GA106_BOOT_0 0x176000a1u

void bench_fail(const char *file, int line, const char *what) __attribute__((noreturn));
#define MUST(condition) ((condition) ? (void)0 : bench_fail(__FILE__, __LINE__, #condition))

/* Polls until @condition holds. */
#define AWAIT(condition)                                           \
	for (int waited = 0; !(condition); waited++, usleep(1000)) \
	MUST(waited < PATIENCE_MS)

/* An ioctl's struct, with its size and the fields given. */
#define ARGS(name, ...) \
	((struct rig_ioc_##name){ .size = sizeof(struct rig_ioc_##name), __VA_ARGS__ })

/* These return 0 or an errno. */
int call(int fd, unsigned long request, void *args);
int call_plain(int fd, unsigned long request);
int set_master(int fd, bool enable);
int reset(int fd, uint32_t method);
int dma_free(int fd, uint32_t handle);
int enable_irq(int fd, uint32_t type, int eventfd);
int open_error(enum card card);
int proc_error(enum card card, const char *file);

const char *bus_of(enum card card);
/* Binds the card first if a test has left it unbound. */
int open_card(enum card card);
/* Opens an NVIDIA card, resets its falcon and turns bus mastering on. */
int open_running(enum card card);
void unbind(enum card card);
void write_file(const char *text, const char *path_format, ...)
	__attribute__((format(printf, 2, 3)));
/* The first line, until the next call. */
const char *read_file(const char *path_format, ...) __attribute__((format(printf, 1, 2)));
bool has_iommu(void);

struct rig_ioc_info info_of(int fd);
struct rig_ioc_bar_info bar_of(int fd, uint32_t role);
uint32_t config_word(int fd, uint32_t offset);
uint32_t find_capability(int fd, uint8_t id);
volatile uint32_t *map(int fd, uint64_t offset, size_t length);
volatile uint32_t *map_bar(int fd, uint32_t role, size_t length);
struct rig_ioc_dma_alloc dma_alloc(int fd, uint64_t length);
void *anonymous_pages(size_t length, int sharing);
struct rig_dma_region dma_pin(int fd, void *pages, size_t length);
/* Where the card sees that byte of a region. */
uint64_t dma_address(int fd, struct rig_dma_region region, uint64_t offset);

/* The GSP falcon's DMA, which moves one block between its memory and the host's. */
#define FALCON_BLOCK 256
#define FALCON_QUEUE 16
void falcon_reset(int fd);
void falcon_fill(int fd, uint32_t word);
/* Returns once the write is queued. */
void falcon_queue_write(int fd, uint64_t address);
void falcon_write(int fd, uint64_t address, uint32_t word);
uint32_t falcon_read(int fd, uint64_t address);

/* What the simulator says. */
void sim(enum card card, const char *command);
void sim_set_dma_latency(enum card card, unsigned int us);
uint64_t sim_count(enum card card, const char *counter);
bool sim_is_master(enum card card);

bool read_gives_sigbus(const volatile uint32_t *word);
/* This process's pinned memory, as /proc shows it. */
uint64_t pinned_bytes(pid_t pid);
void drop_capability(int capability);
/* Whether the kernel has logged @text since log_start(). */
int log_start(void);
bool log_has(int log, const char *text);

#endif

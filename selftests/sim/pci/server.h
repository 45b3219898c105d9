/* SPDX-License-Identifier: MIT */
/* The machine around the cards. */
#ifndef SIM_PCI_SERVER_H
#define SIM_PCI_SERVER_H

#include <sys/types.h>

#include "guest/mailbox.h"
#include "pci/card.h"

#define MAX_SHARES 4
#define PAGE_BYTES 4096

/* The 32-bit PCI window of QEMU's microvm. Its top is the mailbox, the IOMMU and then ECAM. */
#define MMIO32_BASE 0xc0000000
#define MMIO32_SIZE 0x20000000
#define ECAM_BUSES  0x48
#define ECAM_SIZE   (ECAM_BUSES << 20)
#define ECAM_BASE   (MMIO32_BASE + MMIO32_SIZE - ECAM_SIZE)
#define IOMMU_BASE  (ECAM_BASE - PAGE_BYTES)
#define IOMMU_BITS  48
_Static_assert(MAILBOX_ADDRESS == IOMMU_BASE - PAGE_BYTES, "the mailbox is below the IOMMU");

#define PROXY_SLOT 1 /* on QEMU's own bus */

enum exit_status {
	EXIT_USAGE = 2,
	EXIT_TIMED_OUT = 124,
	EXIT_BENCH_FAILED = 125,
};

struct machine {
	const char *qemu, *kernel, *initrd, *append;
	const char *console_log, *qemu_log;
	const char *shares[MAX_SHARES];
	size_t share_count;
	uint64_t memory, cpus;
	/*
	 * While the guest is busy, its clock follows the work it has done and not the host's clock.
	 */
	bool counts_instructions;
};

/* util.c */
void fatal(int status, const char *format, ...) __attribute__((format(printf, 2, 3), noreturn));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
bool read_all(int fd, void *data, size_t size);
bool write_all(int fd, const void *data, size_t size);
/* Sparse memory that QEMU can map through *@fd. */
uint8_t *shared_memory(const char *name, uint64_t size, int *fd);

/* qemu.c: the command line, and the process. */
void qemu_option(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Returns the server's end of a new socket pair, and QEMU's in *@theirs. */
int qemu_socket(int *theirs);
void qemu_describe(const struct machine *machine);
void qemu_start(const struct machine *machine);
void qemu_resume(void);
void qemu_stop(void);
void qemu_is_gone(void) __attribute__((noreturn));
/* A write to the guest's physical address space, complete on return. */
void qemu_write32(uint64_t address, uint32_t value);
/* The same, to a function on QEMU's own bus. */
void qemu_config_write(unsigned int devfn, unsigned int offset, uint32_t value);

/* topology.c */
void topology_place_cards(bool peer_access);
void topology_light_console(void);
struct card *topology_find(unsigned int requester);

/* acpi.c */
void acpi_print_table(const char *signature, FILE *out);

/* proxy.c */
void proxy_describe(void);
void proxy_configure(void);
/* Answers QEMU for at most @timeout_ns. Returns whether @fd, which may be -1, is readable. */
bool proxy_serve(int fd, uint64_t timeout_ns);

/* ram.c */
void ram_create(uint64_t size);
/* NULL unless all of the range is RAM. */
void *ram_at(uint64_t address, uint64_t size);

/* iommu.c */
uint64_t iommu_read(uint64_t offset, unsigned int size);
void iommu_write(uint64_t offset, unsigned int size, uint64_t value);
/* Returns NULL, or why the access faults. */
const char *iommu_translate(const struct card *card, uint64_t *address, bool write);

/* mailbox.c */
void mailbox_ring(uint64_t address);
/* The command's exit status, or -1 while it runs. */
extern int guest_status;

/* commands.c */
bool run_command(char *line, FILE *reply);

#endif

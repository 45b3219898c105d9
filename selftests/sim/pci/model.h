/* SPDX-License-Identifier: MIT */
/*
 * What a card model gives to the PCI device server, and what it gets.
 *
 * The server owns everything that PCI Express defines: configuration space, BAR decoding, power
 * states, resets, DMA and interrupts. A model owns what is behind the BARs. All of it runs on one
 * thread, and the guest stands still during a callback, so nothing here locks or may block.
 *
 * A folder of models joins the server with one line in its build.mk:
 *
 *	$(BUILD)/sim/pci-server: $(call objects,$(wildcard selftests/sim/FOLDER/[a-z]*.c))
 */
#ifndef SIM_PCI_MODEL_H
#define SIM_PCI_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define SIM_KIB(n)	 ((uint64_t)(n) << 10)
#define SIM_MIB(n)	 ((uint64_t)(n) << 20)
#define SIM_GIB(n)	 ((uint64_t)(n) << 30)
#define SIM_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define SIM_BARS	  6
#define SIM_MAX_VECTORS	  32
#define SIM_TICK_NS	  1000000
#define SIM_DRIVER_MEMORY SIM_KIB(128)

enum sim_bar_kind {
	SIM_BAR_NONE,
	/*
	 * Every access calls read() or write(). QEMU traps only below 4 GiB, so this is a 32-bit
	 * BAR even where the real one is 64-bit; leave the slot after such a one empty. All the
	 * cards of a machine share 439 MiB of these.
	 */
	SIM_BAR_REGISTERS,
	/* 64-bit and prefetchable: the start of VRAM, at memory speed. At most one on a card. */
	SIM_BAR_VRAM,
	/* 64-bit and prefetchable. It is sized and placed, and nothing answers behind it. */
	SIM_BAR_UNSERVED,
};

struct sim_bar {
	enum sim_bar_kind kind;
	uint64_t size;	   /* at power-on; a power of two, 4 KiB or more */
	uint64_t max_size; /* VRAM: if nonzero, resizable between 256 MiB and this */
	bool prefetchable; /* registers: the flag alone */
};

/* How the card looks on the bus. */
struct sim_pci {
	uint16_t vendor, device;
	uint16_t subsystem_vendor, subsystem_device;
	uint32_t class_code; /* class, subclass, interface: 0x030000 is VGA */
	uint8_t revision;
	uint16_t audio_device; /* of function 1, which the option `audio` adds */
	uint64_t serial;       /* if nonzero, the Device Serial Number capability */
	struct sim_bar bars[SIM_BARS];
	uint64_t vram_size;
	unsigned int dma_bits; /* a wider DMA address is a complaint; 0 means 64 */
	bool function_reset;
	bool msi;
	/* The server answers for the table and the pending bits, in a BAR of registers. */
	struct {
		unsigned int vectors, bar;
		uint32_t table, pending;
	} msix;
};

struct sim_card {
	const struct sim_model *model;
	struct sim_pci pci; /* a copy of the model's, which describe() may change */
	void *state;	    /* the model's own */
	bool held;	    /* the option: a vendor driver will bind at boot, and run live work */
	const char *driver; /* the stand-in vendor driver that is bound right now, or NULL */
	/*
	 * pci.vram_size bytes, shared with the guest, from create() on. The host backs only the
	 * pages that are touched. The first and last 8 MiB start as noise, and the rest as zeros.
	 */
	uint8_t *vram;
};

enum sim_reset {
	SIM_RESET_POWER_ON, /* once, after create() */
	SIM_RESET_FUNCTION,
	SIM_RESET_BUS, /* a secondary bus reset, or being plugged in again */
};

/*
 * `simctl BUS NAME ARGUMENT...` in the guest. argv[0] is NAME. What run() prints is the command's
 * output, or its error message if it returns false.
 */
struct sim_command {
	const char *name;
	bool (*run)(struct sim_card *card, int argc, char **argv, FILE *reply);
};

/* Only name, pci, read() and write() are required. */
struct sim_model {
	const char *name; /* as in --card */
	const void *chip; /* the model's own, for callbacks that serve several models */
	struct sim_pci pci;

	/* Fills in or adjusts card->pci, before VRAM exists and the generic options apply. */
	void (*describe)(struct sim_card *card);
	/* Reads the model's options and sets card->state. */
	void (*create)(struct sim_card *card);
	/* The end of the run. It may still complain. */
	void (*destroy)(struct sim_card *card);
	/*
	 * A stand-in vendor driver has bound, with bus mastering on, and lends the card
	 * SIM_DRIVER_MEMORY zeroed bytes at bus address @memory. Behind an IOMMU their pages are
	 * physically scattered. unbind() is called before mastering and the memory go.
	 */
	void (*bind)(struct sim_card *card, uint64_t memory);
	void (*unbind)(struct sim_card *card);
	/* Configuration space has been reset already. VRAM keeps what it holds. */
	void (*reset)(struct sim_card *card, enum sim_reset kind);

	/*
	 * @size is 1, 2, 4 or 8. Not called while the card is off the bus. An access in D3hot or
	 * with memory decoding off does not arrive either, and is the server's to complain of.
	 */
	uint64_t (*read)(struct sim_card *card, unsigned int bar, uint64_t offset,
			 unsigned int size);
	void (*write)(struct sim_card *card, unsigned int bar, uint64_t offset, unsigned int size,
		      uint64_t value);

	/* Vendor registers in configuration space. Called first; return false to pass it on. */
	bool (*config_read)(struct sim_card *card, unsigned int offset, unsigned int size,
			    uint32_t *value);
	bool (*config_write)(struct sim_card *card, unsigned int offset, unsigned int size,
			     uint32_t value);

	/* Time passes: every SIM_TICK_NS at best, while the card is on the bus and in D0. */
	void (*tick)(struct sim_card *card);

	const struct sim_command *commands; /* ends with a NULL name */
};

void sim_register_models(const struct sim_model *models, size_t count);

/* At file scope, for an array of struct sim_model. */
#define SIM_MODELS(array)                                               \
	__attribute__((constructor)) static void register_##array(void) \
	{                                                               \
		sim_register_models(array, SIM_COUNT(array));           \
	}

/*
 * Options: --card MODEL,NAME[=VALUE]. One that neither the server nor the model has asked for by
 * the end of create() is a usage error.
 */

/* The value, "" for a bare name, or NULL if it was not given. */
const char *sim_option(struct sim_card *card, const char *name);
/* Decimal or 0x hexadecimal, with an optional K, M or G. */
uint64_t sim_option_number(struct sim_card *card, const char *name, uint64_t fallback);
bool sim_parse_number(const char *text, uint64_t *value);
/* Refuses the command line, and exits with status 2. */
void sim_usage_error(const struct sim_card *card, const char *format, ...)
	__attribute__((format(printf, 2, 3), noreturn));

/* The guest did what hardware would not forgive. It carries on, and the run fails at its end. */
void sim_complain(struct sim_card *card, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/*
 * DMA, by bus address: through the IOMMU if there is one, to RAM or another card's BAR. With bus
 * mastering off, or an address that is too wide, unmapped or nobody's, these complain and return
 * false; a failed read gives all ones. Work that was under way when mastering went off is no
 * fault of the driver's, so an engine asks sim_is_bus_master() before each step, and stalls.
 */
bool sim_is_bus_master(const struct sim_card *card);
bool sim_dma_read(struct sim_card *card, uint64_t address, void *data, size_t size);
bool sim_dma_write(struct sim_card *card, uint64_t address, const void *data, size_t size);
/*
 * A write that has left the card and is still in flight. It is translated and lands at the next
 * read of the card, interrupt, reset or tick, even if bus mastering has gone off since.
 */
bool sim_dma_post(struct sim_card *card, uint64_t address, const void *data, size_t size);

/* By MSI-X or MSI, whichever is on. Pending while masked; dropped without bus mastering. */
void sim_interrupt(struct sim_card *card, unsigned int vector);

/* Configuration space as the guest would read it, for a card that mirrors it in a BAR. */
uint32_t sim_config_read(struct sim_card *card, unsigned int offset, unsigned int size);
/* For a vendor's own reset that wipes configuration space. It does not call reset(). */
void sim_config_reset(struct sim_card *card);
uint64_t sim_bar_address(const struct sim_card *card, unsigned int bar);
uint64_t sim_bar_size(const struct sim_card *card, unsigned int bar);
/* "0000:01:00.0" */
const char *sim_bus_address(const struct sim_card *card);

/*
 * While it is hidden, the VRAM BAR leads nowhere: the CPU's writes are lost and its reads are not
 * VRAM's. For an aperture that the card has pointed elsewhere, or has stopped serving.
 */
void sim_hide_vram(struct sim_card *card, bool hidden);
/* Fills a range of VRAM with noise. */
void sim_dirty_vram(struct sim_card *card, uint64_t offset, uint64_t size);

/* The counter that `simctl BUS counter NAME` reads, made at 0 on first use. It never moves. */
uint64_t *sim_counter(struct sim_card *card, const char *name);

/* The card has work: the next tick comes as soon as the guest's waiting access is served. */
void sim_tick_soon(void);
uint64_t sim_now_ns(void);
/* Zeroed memory; exits if there is none. */
void *sim_alloc(size_t size) __attribute__((returns_nonnull));

#endif

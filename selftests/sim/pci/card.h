/* SPDX-License-Identifier: MIT */
/* The server's side of a card. Models do not include this. */
#ifndef SIM_PCI_CARD_H
#define SIM_PCI_CARD_H

#include <linux/pci_regs.h>

#include "pci/model.h"

#define MAX_CARDS	16
#define MAX_OPTIONS	32
#define MIN_RESIZED_BAR SIM_MIB(256)

struct card_option {
	const char *name, *value;
	bool used;
};

/* One PCI function: a GPU, its audio function, or one of the board's. */
struct card {
	struct sim_card sim;
	struct card *next;
	struct card *audio;
	struct card *below; /* a root port's card */

	struct card_option options[MAX_OPTIONS];
	size_t option_count;
	bool on_root_bus;
	uint8_t bus, slot, function;
	char address[sizeof("0000:00:00.0") + 1];
	bool console;
	bool falls_off_at_boot;
	const char *holder; /* the stand-in driver that takes the card when it is probed */

	char bound[16];

	bool off_bus;
	bool unreadable;
	bool vram_hidden;
	uint8_t config[PCI_CFG_SPACE_EXP_SIZE];
	uint8_t writable[PCI_CFG_SPACE_EXP_SIZE];
	uint32_t msix_table[SIM_MAX_VECTORS][PCI_MSIX_ENTRY_SIZE / 4];
	uint32_t msix_pending;
	struct posted_write *posted, **posted_end;

	int vram_fd;
	unsigned int first_window;	    /* of its VRAM windows, one for each BAR size */
	uint64_t shown_address, shown_size; /* the window that is open, if the size is nonzero */

	struct counter *counters;
	struct complaint *complaints;
	size_t complaint_count;
};

extern struct card *cards;

#define for_each_card(each) for (struct card * (each) = cards; (each); (each) = (each)->next)

static inline struct card *card_of(const struct sim_card *sim)
{
	return (struct card *)sim;
}

static inline unsigned int card_requester(const struct card *card)
{
	return card->bus << 8 | card->slot << 3 | card->function;
}

static inline uint64_t all_ones(unsigned int size)
{
	return ~0ULL >> (64 - 8 * size);
}

/* card.c */
struct card *card_create(const struct sim_model *model, char *options);
/* @spec is MODEL[,OPTION[=VALUE]]..., and is kept. */
void card_add(char *spec);
void card_power_on(struct card *card);
void card_reset(struct card *card, enum sim_reset kind);
void card_tick(struct card *card);
/* Returns false if there is no such stand-in driver. */
bool card_set_holder(struct card *card, const char *driver);
void card_set_off_bus(struct card *card, bool off_bus);
void list_models(FILE *out);

/* board.c */
extern const struct sim_model audio_function, board_display, host_bridge, root_port;

bool card_is_gpu(const struct card *card);

/* vram.c */
/* Returns the BAR's number, or -1. */
int card_vram_bar(const struct card *card);
void vram_create(struct card *card);
void vram_describe(struct card *card);
/* Opens, moves or closes the guest's window on VRAM. */
void vram_follow_bar(struct card *card);

/* records.c */
void card_count(struct card *card, const char *name, uint64_t amount);
bool card_find_counter(const struct card *card, const char *name, uint64_t *value);
void card_print_counters(const struct card *card, FILE *out);
/* Prints the complaints and forgets them. Returns how many there were. */
size_t card_take_complaints(struct card *card, const char *prefix, FILE *out);

/* config.c */
enum {
	CONFIG_PM = 0x60,
	CONFIG_MSI = 0x68,
	CONFIG_EXPRESS = 0x78,
	CONFIG_MSIX = 0xc8,
	CONFIG_SERIAL = 0x100,
	CONFIG_REBAR = 0x110,
};

uint32_t config_get(const struct card *card, unsigned int offset, unsigned int size);
uint32_t config_guest_read(struct card *card, unsigned int offset, unsigned int size);
void config_guest_write(struct card *card, unsigned int offset, unsigned int size, uint32_t value);
bool card_is_awake(const struct card *card);
bool card_decodes_memory(const struct card *card);

/* bars.c */
struct bar_hit {
	struct card *card;
	unsigned int bar;
	uint64_t offset;
};

bool bar_find(uint64_t address, struct bar_hit *hit);
/* Complains if it is the fault of the @access that the card does not. */
bool bar_answers(const struct bar_hit *hit, const char *access);
uint64_t bar_read(const struct bar_hit *hit, unsigned int size);
void bar_write(const struct bar_hit *hit, unsigned int size, uint64_t value);

/* interrupts.c */
/* Both return false if the access is not to the MSI-X table or its pending bits. */
bool msix_read(const struct bar_hit *hit, unsigned int size, uint64_t *value);
bool msix_write(const struct bar_hit *hit, unsigned int size, uint64_t value);
void msix_reset(struct card *card);
void msix_send_pending(struct card *card);

/* dma.c */
void dma_land_posted(struct card *card);

#endif

/* SPDX-License-Identifier: MIT */
/* What model.h promises a card, with no VM or device server behind it. One is open at a time. */
#ifndef SIM_AMD_RACK_H
#define SIM_AMD_RACK_H

#include "pci/model.h"

#define RACK_OPTIONS   16
#define RACK_COUNTERS  24
#define RACK_RAM       0x4200000000 /* its address on the bus */
#define RACK_RAM_BYTES SIM_MIB(4)

struct rack {
	struct sim_card card;
	char complaint[256]; /* the card's first, or "" */
	uint8_t *ram;
	bool is_master;
	uint16_t link_control;
	uint64_t now_ns; /* it passes only as its user says */

	char *spec, *options[RACK_OPTIONS];
	struct {
		const char *name;
		uint64_t value;
	} counters[RACK_COUNTERS];
};

/*
 * @spec is as for --card. Of the server's options it has held, bar-size= and device=. It counts
 * `interrupts`, and in `config_resets` the times that the card has wiped its configuration space.
 */
void rack_open(struct rack *rack, const char *spec);
/* Leaves the complaint. Harmless on all zeros, or twice. */
void rack_close(struct rack *rack);

#endif

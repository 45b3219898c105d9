/* SPDX-License-Identifier: MIT */
/* PCI addresses and vendor ids. */
#ifndef RIG_CORE_BUS_H
#define RIG_CORE_BUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VENDOR_AMD    0x1002
#define VENDOR_APPLE  0x106b
#define VENDOR_INTEL  0x8086
#define VENDOR_NVIDIA 0x10de

struct bus_address {
	uint32_t domain;
	uint8_t bus, slot, function;
	bool has_domain;
};

/* Takes [DOMAIN:]BUS:SLOT.FUNCTION, in hexadecimal of either case. */
bool bus_parse(const char *text, struct bus_address *address);

/* As Linux spells it. */
void bus_format(char *text, size_t size, struct bus_address address);

/* A number that sorts addresses into bus order. */
static inline uint64_t bus_order(struct bus_address address)
{
	return (uint64_t)address.domain << 16 | address.bus << 8 | address.slot << 3 |
	       address.function;
}

#endif

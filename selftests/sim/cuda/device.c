// SPDX-License-Identifier: MIT
/* Which devices a process sees, in what order, and what they say of themselves. */
#include <stdio.h>

#include "cuda/driver.h"

static struct device cards[MAX_DEVICES], *visible[MAX_DEVICES];
static int card_count, visible_count;

/* The same for a model at an address in every run: FNV-1a, kept going for each byte. */
static void make_uuid(struct device *card, const char *description)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < sizeof(card->uuid.bytes); i++) {
		for (const char *at = description; *at; at++)
			hash = (hash ^ (uint8_t)*at) * 0x100000001b3;
		card->uuid.bytes[i] = hash >> 32;
	}
}

/* MODEL@DOMAIN:BUS:SLOT.0 */
static void add_card(char *description)
{
	struct device card = { 0 };
	uint32_t *parts[] = { &card.domain, &card.bus, &card.slot };
	char *at = strchrnul(description, '@');

	make_uuid(&card, description);
	for (size_t i = 0; i < ARRAY_SIZE(parts) && *at; i++)
		*parts[i] = strtoul(at + 1, &at, 16);
	*strchrnul(description, '@') = '\0';
	card.model = find_model(description);
	if (!card.model || card_count == MAX_DEVICES)
		return;
	card.memory_bytes = settings()->memory_bytes ?: card.model->memory_bytes;
	cards[card_count++] = card;
}

static int by_bus(const void *left, const void *right)
{
	const struct device *a = left, *b = right;
	uint64_t first = (uint64_t)a->domain << 16 | a->bus << 8 | a->slot;
	uint64_t second = (uint64_t)b->domain << 16 | b->bus << 8 | b->slot;

	return (first > second) - (first < second);
}

static int fastest_first(const void *left, const void *right)
{
	const struct model *a = ((const struct device *)left)->model;
	const struct model *b = ((const struct device *)right)->model;

	return (int)(b->multiprocessors * b->clock_khz) - (int)(a->multiprocessors * a->clock_khz) ?:
		       by_bus(left, right);
}

static bool uuid_starts_with(const struct device *card, const char *prefix)
{
	char text[48] = "GPU", *end = text + strlen(text);

	for (size_t i = 0; i < sizeof(card->uuid.bytes); i++)
		end += sprintf(end, "%s%02x",
			       i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
			       (uint8_t)card->uuid.bytes[i]);
	return !strncmp(text, prefix, strlen(prefix));
}

/* By its index, or by a start of its UUID that no other has. */
static struct device *named_card(const char *name)
{
	struct device *found = NULL;
	char *end;
	long index = strtol(name, &end, 10);

	if (end != name)
		return index >= 0 && index < card_count ? &cards[index] : NULL;
	for (int i = 0; i < card_count && strlen(name) > strlen("GPU-"); i++) {
		if (!uuid_starts_with(&cards[i], name))
			continue;
		if (found)
			return NULL;
		found = &cards[i];
	}
	return found;
}

/* The list ends at the first name that is not a card's. */
static CUresult choose_visible(char *names)
{
	for (struct device *card; names && (card = named_card(strsep(&names, ",")));) {
		for (int i = 0; i < visible_count; i++)
			if (visible[i] == card)
				return CUDA_ERROR_INVALID_DEVICE;
		visible[visible_count++] = card;
	}
	return CUDA_SUCCESS;
}

/* Whether the options of scripts/sim's --nvidia keep a container from that card. */
static bool is_withheld(int position)
{
	static const char *const ways[] = { "hidden", "denied" };

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		char option[32];

		snprintf(option, sizeof(option), ",%s=%d,", ways[i], position);
		if (strstr(settings()->kernel_driver, option))
			return true;
	}
	return false;
}

CUresult list_devices(void)
{
	const char *order = getenv("CUDA_DEVICE_ORDER") ?: "FASTEST_FIRST";
	const char *chosen = getenv("CUDA_VISIBLE_DEVICES");
	char *copy = duplicate(settings()->cards, strlen(settings()->cards));
	CUresult result = CUDA_SUCCESS;
	int position = 0;

	for (char *rest = copy; rest; position++) {
		char *description = strsep(&rest, " ");

		if (!is_withheld(position))
			add_card(description);
	}
	free(copy);
	if (strcmp(order, "FASTEST_FIRST") && strcmp(order, "PCI_BUS_ID"))
		return CUDA_ERROR_INVALID_DEVICE;
	qsort(cards, card_count, sizeof(*cards),
	      strcmp(order, "PCI_BUS_ID") ? fastest_first : by_bus);

	if (chosen) {
		copy = duplicate(chosen, strlen(chosen));
		result = choose_visible(copy);
		free(copy);
	}
	for (; !chosen && visible_count < card_count; visible_count++)
		visible[visible_count] = &cards[visible_count];
	for (int i = 0; i < visible_count; i++)
		visible[i]->ordinal = i;
	return visible_count ? result : CUDA_ERROR_NO_DEVICE;
}

CUresult find_device(CUdevice ordinal, struct device **device)
{
	if (ordinal < 0 || ordinal >= visible_count)
		return CUDA_ERROR_INVALID_DEVICE;
	*device = visible[ordinal];
	return CUDA_SUCCESS;
}

bool can_be_peers(const struct device *a, const struct device *b)
{
	return a != b && !settings()->no_peers;
}

CUresult cuDeviceGetCount(int *count)
{
	ENTER();
	REQUIRE(count);
	*count = visible_count;
	return CUDA_SUCCESS;
}

#define ENTER_DEVICE(output)   \
	struct device *device; \
	ENTER();               \
	REQUIRE(output);       \
	TRY(find_device(ordinal, &device))

CUresult cuDeviceGet(CUdevice *handle, int ordinal)
{
	ENTER_DEVICE(handle);
	*handle = device->ordinal;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice ordinal)
{
	ENTER_DEVICE(name && size > 0);
	snprintf(name, size, "%s (simulated)", device->model->name);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice ordinal)
{
	ENTER_DEVICE(uuid);
	*uuid = device->uuid;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *address, int size, CUdevice ordinal)
{
	ENTER_DEVICE(address && size > 0);
	REQUIRE(snprintf(address, size, "%04X:%02X:%02X.0", device->domain, device->bus,
			 device->slot) < size);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice ordinal)
{
	/* The attributes that drivers have not always had, with the first version of each run. */
	static const struct {
		CUdevice_attribute first;
		int version;
	} additions[] = {
		{ CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 9000 },
		{ CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 11000 },
		{ CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED, 11010 },
		{ CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID, 12080 },
	};

	ENTER_DEVICE(value);
	if (device_attribute(device, which) < 0)
		return complain(CUDA_ERROR_INVALID_VALUE, "attribute %d is not simulated", which);
	for (size_t i = 0; i < ARRAY_SIZE(additions); i++)
		REQUIRE(which < additions[i].first || settings()->version >= additions[i].version);
	*value = device_attribute(device, which);
	return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice ordinal)
{
	ENTER_DEVICE(bytes);
	*bytes = device->memory_bytes;
	return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice ordinal, CUdevice peer)
{
	struct device *other;

	ENTER_DEVICE(can);
	TRY(find_device(peer, &other));
	*can = can_be_peers(device, other);
	return CUDA_SUCCESS;
}

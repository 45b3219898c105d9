// SPDX-License-Identifier: MIT
/* Joining cards, selectors and first-open, on a made-up machine that several paths see. */
#include "core/device.h"
#include "discover/list.h"
#include "library/claims.h"

#define UUID_A "GPU-1234abcd-0000-0000-0000-00000000000a"
#define UUID_B "GPU-1234ffff-0000-0000-0000-00000000000b"

static const char *const path_names[PATH_COUNT] = { "METAL", "CUDA",   "NV",
						    "AMD",   "NV-PCI", "AMD-PCI" };

static struct made_up_gpu {
	enum rig_path path;
	const char *bus, *uuid;
	bool opens;
} machine[] = {
	{ RIG_PATH_METAL, "", "", false },
	{ RIG_PATH_METAL, "", "", false },
	{ RIG_PATH_CUDA, "10000:00:00.0", UUID_A, false },
	{ RIG_PATH_CUDA, "a000:00:00.0", UUID_B, false },
	{ RIG_PATH_NV, "a000:00:00.0", UUID_B, true },
	{ RIG_PATH_NV, "10000:00:00.0", UUID_A, true },
	{ RIG_PATH_NV_PCI, "0000:c1:00.0", "", true },
};

static unsigned int times_listed[PATH_COUNT];
static const int record = 42;

static int list_made_up(struct rig_list *list)
{
	int err = 0;

	times_listed[list->listing]++;
	for (size_t i = 0; i < ARRAY_SIZE(machine) && !err; i++) {
		struct gpu gpu = { .vendor_id = 0x10de, .key = i };

		snprintf(gpu.info.bus, sizeof(gpu.info.bus), "%s", machine[i].bus);
		snprintf(gpu.info.uuid, sizeof(gpu.info.uuid), "%s", machine[i].uuid);
		if (machine[i].path == list->listing)
			err = list_add_gpu(list, &gpu);
	}
	return list->gpu_count > list->listing_from ? err : error_set(-ENXIO, "nothing is there");
}

static void close_device(struct rig_device *device)
{
	(void)device;
}

static int create_queue(struct rig_queue *queue, const struct rig_queue_options *options)
{
	(void)queue, (void)options;
	return 0;
}

static void free_queue(struct rig_queue *queue)
{
	(void)queue;
}

static const void *find_capability(struct rig_device *device, const char *key)
{
	(void)device;
	return strcmp(key, "answer") ? NULL : &record;
}

static int open_made_up(struct rig_device *device, const struct rig_open_options *options)
{
	static const struct device_ops ops = {
		.close = close_device,
		.capability = find_capability,
		.queue_create = create_queue,
		.queue_free = free_queue,
	};

	(void)options;
	if (!machine[device->gpu.key].opens)
		return error_set(-EBUSY, "it is taken");
	device->ops = &ops;
	return 0;
}

const struct path *path_of(enum rig_path path)
{
	static const struct path made_up = { .list = list_made_up, .open = open_made_up };

	(void)path;
	return &made_up;
}

const char *rig_path_name(enum rig_path path)
{
	return (unsigned int)path < PATH_COUNT ? path_names[path] : NULL;
}

/* One card that no path sees, and one that two do. */
int pci_list_cards(struct rig_list *list)
{
	static const struct rig_card_info held = {
		.vendor_id = 0x10de, .bus = "a000:00:00.0", .driver = "nvidia", .product = "AD102"
	};
	static const struct rig_card_info unseen = { .vendor_id = 0x1002, .bus = "0000:03:00.0" };

	return list_add_card(list, &held) ?: list_add_card(list, &unseen);
}

void pci_name_cards(struct rig_list *list)
{
	(void)list;
}

FIXTURE(listed)
{
	struct rig_list *list;
};

FIXTURE_SETUP(listed)
{
	ASSERT_OK(rig_list_cards(NULL, &self->list));
}

FIXTURE_TEARDOWN(listed)
{
	rig_list_free(self->list);
	self->list = NULL;
	EXPECT_NO_LEAK();
}

TEST_F(listed, cards_with_no_bus_come_first_and_the_rest_by_whole_address)
{
	static const char *const buses[] = {
		"", "", "0000:03:00.0", "0000:c1:00.0", "a000:00:00.0", "10000:00:00.0"
	};

	for (size_t i = 0; i < ARRAY_SIZE(buses); i++) {
		EXPECT_STREQ(buses[i], rig_list_get_card(self->list, i)->bus);
		EXPECT_EQ(i, rig_list_get_card(self->list, i)->index);
	}
	EXPECT_EQ(NULL, rig_list_get_card(self->list, ARRAY_SIZE(buses)));
	ASSERT_EQ(1, rig_list_get_card(self->list, 1)->gpu_count);
	EXPECT_STREQ("METAL:1", rig_list_get_card(self->list, 1)->gpus[0]->name);
}

TEST_F(listed, gpus_join_by_address_and_not_by_ordinal)
{
	const struct rig_card_info *card = rig_list_get_card(self->list, 4);

	ASSERT_EQ(2, card->gpu_count);
	EXPECT_STREQ("CUDA:1", card->gpus[0]->name);
	EXPECT_STREQ("NV", card->gpus[1]->name);
	EXPECT_STREQ(UUID_B, card->uuid);
	EXPECT_STREQ("nvidia", card->driver);
	EXPECT_STREQ("AD102", card->product);
	EXPECT_STREQ("AD102", card->gpus[1]->product);
	EXPECT_EQ(0, rig_list_get_card(self->list, 2)->gpu_count);
	EXPECT_STREQ("AMD", rig_list_get_card(self->list, 2)->vendor);
	EXPECT_STREQ("nothing is there", rig_list_path_error(self->list, RIG_PATH_AMD));
	EXPECT_EQ(NULL, rig_list_path_error(self->list, RIG_PATH_NV));
}

TEST_F(listed, selectors_take_what_people_paste)
{
	static const struct {
		const char *selector;
		uint32_t card;
		const char *gpu;
	} cases[] = {
		{ "3", 3, NULL },
		{ " 3\r\n", 3, NULL },
		{ "c1:00.0", 3, NULL },
		{ "00000000:C1:00.0", 3, NULL },
		{ "10000:00:00.0", 5, NULL },
		{ UUID_A, 5, NULL },
		{ "1234ABCD-0000-0000-0000-00000000000A", 5, NULL },
		{ "gpu-1234f", 4, NULL },
		{ "1234a", 5, NULL },
		{ "CUDA", 5, "CUDA" },
		{ "cuda:0", 5, "CUDA" },
		{ "\tnv:1 ", 5, "NV:1" },
		{ "NV-PCI", 3, "NV-PCI" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct rig_card_info *card;
		const struct rig_gpu_info *gpu;

		ASSERT_OK(rig_list_select(self->list, cases[i].selector, &card, &gpu));
		EXPECT_EQ(cases[i].card, card->index);
		EXPECT_STREQ(cases[i].gpu ?: "none", gpu ? gpu->name : "none");
	}
}

TEST_F(listed, an_unknown_selector_lists_the_cards)
{
	static const char *const unknown[] = {
		"",
		"6",
		"123",
		"-1",
		"GPU-",
		"CUDA:2",
		"CUDA:",
		"CUDA:-1",
		"CUDA:4294967296",
		"CUDA:99999999999999999999999",
		"0000:00:00.0",
		"c1:00.1",
		"c1:20.0",
		"c1:00.0x",
		"100000000:c1:00.0",
		(UUID_A "0"),
		(UUID_A UUID_A),
	};
	const struct rig_card_info *card;
	const struct rig_gpu_info *gpu;

	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
		EXPECT_REFUSED(rig_list_select(self->list, unknown[i], &card, &gpu), -ENOENT,
			       "4  a000:00:00.0  " UUID_B "  AD102  as CUDA:1, NV\n");
	EXPECT_REFUSED(rig_list_select(self->list, "AMD", &card, &gpu), -ENOENT,
		       "AMD: nothing is there");
}

TEST_F(listed, an_ambiguous_selector_lists_only_its_candidates)
{
	const struct rig_card_info *card;
	const struct rig_gpu_info *gpu;

	EXPECT_REFUSED(rig_list_select(self->list, "00:00.0", &card, &gpu), -EINVAL,
		       "matches 2 cards");
	EXPECT_REFUSED(rig_list_select(self->list, "1234", &card, &gpu), -EINVAL, UUID_A);
	EXPECT_EQ(NULL, strstr(rig_error_message(), "c1:00.0"));
}

TEST(first_open_lists_no_later_path_than_it_needs)
{
	static const unsigned int expected[PATH_COUNT] = { 1, 1, 1, 0, 0, 0 };
	struct rig_device *device;

	ASSERT_OK(rig_open(NULL, NULL, &device));
	EXPECT_STREQ("NV", rig_device_get_info(device)->gpu->name);
	EXPECT_EQ(0, memcmp(expected, times_listed, sizeof(expected)));
	rig_close(device);
}

TEST(first_open_gives_every_refusal)
{
	struct rig_device *device;

	for (size_t i = 0; i < ARRAY_SIZE(machine); i++)
		machine[i].opens = false;
	EXPECT_EQ(-ENXIO, rig_open(NULL, NULL, &device));
	EXPECT_STREQ("no GPU opens:\n  METAL: it is taken\n  METAL:1: it is taken\n"
		     "  CUDA: it is taken\n  CUDA:1: it is taken\n  NV: it is taken\n"
		     "  NV:1: it is taken\n  AMD: nothing is there\n  NV-PCI: it is taken\n"
		     "  AMD-PCI: nothing is there",
		     rig_error_message());
	EXPECT_NO_LEAK();
}

TEST(a_gpus_name_lists_its_path_alone_and_afresh)
{
	static const unsigned int expected[PATH_COUNT] = { [RIG_PATH_CUDA] = 2 };
	struct rig_device *device;

	EXPECT_REFUSED(rig_open("CUDA:1", NULL, &device), -EBUSY, "CUDA:1: it is taken");
	machine[3].opens = true;
	ASSERT_OK(rig_open("CUDA:1", NULL, &device));
	EXPECT_EQ(0, memcmp(expected, times_listed, sizeof(expected)));
	rig_close(device);
}

TEST(a_card_opens_by_its_first_path_that_works)
{
	struct rig_device *device;

	ASSERT_OK(rig_open(UUID_A, NULL, &device));
	EXPECT_STREQ("NV:1", rig_device_get_info(device)->gpu->name);
	rig_close(device);
	EXPECT_REFUSED(rig_open("03:00.0", NULL, &device), -ENXIO, "AMD: nothing is there");
}

TEST(each_card_opens_once_by_its_best_path)
{
	static const char *const names[] = { "NV-PCI", "CUDA:1", "NV:1" };
	struct rig_device *devices[8];
	size_t count = ARRAY_SIZE(devices);

	machine[3].opens = true;
	ASSERT_OK(rig_open_cards(NULL, devices, &count));
	ASSERT_EQ(ARRAY_SIZE(names), count);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_STREQ(names[i], rig_device_get_info(devices[i])->gpu->name);
		rig_close(devices[i]);
	}
	count = 1;
	ASSERT_OK(rig_open_cards(NULL, devices, &count));
	EXPECT_EQ(1, count);
	rig_close(devices[0]);

	for (size_t i = 0; i < ARRAY_SIZE(machine); i++)
		machine[i].opens = false;
	EXPECT_REFUSED(rig_open_cards(NULL, devices, &count), -ENXIO, "NV:1: it is taken");
	EXPECT_NO_LEAK();
}

TEST(a_mig_instance_is_a_gpu_of_its_card_and_not_the_card)
{
	const struct rig_card_info *card;
	const struct rig_gpu_info *gpu;
	struct rig_list *list;

	machine[2].uuid = "MIG-77770000-0000-0000-0000-000000000000";
	ASSERT_OK(rig_list_cards(NULL, &list));
	ASSERT_OK(rig_list_select(list, "mig-7777", &card, &gpu));
	EXPECT_STREQ(UUID_A, card->uuid);
	EXPECT_STREQ("CUDA", gpu ? gpu->name : "none");
	rig_list_free(list);
}

TEST(a_capability_is_found_by_its_key)
{
	struct rig_device *device;
	const void *found;

	ASSERT_OK(rig_open(NULL, NULL, &device));
	ASSERT_OK(rig_device_capability(device, "answer", &found));
	EXPECT_EQ(&record, found);
	EXPECT_REFUSED(rig_device_capability(device, "question", &found), -ENOENT, "question");
	rig_close(device);
}

TEST_HARNESS_MAIN

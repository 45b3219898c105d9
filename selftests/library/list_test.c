// SPDX-License-Identifier: MIT
/*
 * Listing and opening through CUDA. Run with a ga106 at 0000:01:00.0 and an ad102 at 0000:c1:00.0.
 */
#include <stdlib.h>

#include "library/claims.h"

static bool cuda_is_loaded(void)
{
	return dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
}

TEST(asking_for_the_paths_loads_nothing)
{
	static const char *const names[] = { "METAL", "CUDA", "NV", "AMD", "NV-PCI", "AMD-PCI" };

	ASSERT_EQ(6, rig_path_count());
	for (unsigned int path = 0; path < 6; path++)
		EXPECT_STREQ(names[path], rig_path_name(path));
	EXPECT_EQ(NULL, rig_path_name(6));
	EXPECT_FALSE(cuda_is_loaded());
}

TEST(a_skipped_path_is_not_loaded)
{
	struct rig_list_options options = { sizeof(options), .skip_paths = 1 << RIG_PATH_CUDA };
	struct rig_list *list;

	ASSERT_OK(rig_list_cards(&options, &list));
	EXPECT_EQ(NULL, rig_list_path_error(list, RIG_PATH_CUDA));
	EXPECT_FALSE(cuda_is_loaded());
	rig_list_free(list);
}

TEST(gpus_are_in_cudas_order_and_cards_in_bus_order)
{
	const struct rig_gpu_info *fastest;
	struct rig_list *list;

	ASSERT_OK(rig_list_path(RIG_PATH_CUDA, &list));
	fastest = rig_list_get_gpu(list, 0);
	EXPECT_STREQ("CUDA", fastest->name);
	EXPECT_STREQ("sm_89", fastest->architecture);
	EXPECT_STREQ("0000:c1:00.0", fastest->bus);
	EXPECT_EQ(40, strlen(fastest->uuid));
	EXPECT_STREQ("CUDA:1", rig_list_get_gpu(list, 1)->name);
	EXPECT_STREQ("sm_86", rig_list_get_gpu(list, 1)->architecture);
	EXPECT_STRNE(fastest->uuid, rig_list_get_gpu(list, 1)->uuid);
	EXPECT_EQ(NULL, rig_list_get_gpu(list, 2));

	EXPECT_STREQ("0000:01:00.0", rig_list_get_card(list, 0)->bus);
	EXPECT_EQ(fastest, rig_list_get_card(list, 1)->gpus[0]);
	EXPECT_STREQ("NVIDIA", rig_list_get_card(list, 1)->vendor);
	rig_list_free(list);
	list = NULL;
	EXPECT_NO_LEAK();
}

TEST(listing_makes_no_context)
{
	int (*get_state)(int, unsigned int *, int *);
	struct rig_list *list;
	unsigned int flags;
	int active = 1;

	ASSERT_OK(rig_list_cards(NULL, &list));
	get_state = cuda_symbol("cuDevicePrimaryCtxGetState");
	ASSERT_EQ(0, get_state(0, &flags, &active));
	EXPECT_EQ(0, active);
	rig_list_free(list);
}

TEST(cuda_visible_devices_renumbers_the_gpus)
{
	struct rig_list *list;

	setenv("CUDA_VISIBLE_DEVICES", "1", 1);
	ASSERT_OK(rig_list_path(RIG_PATH_CUDA, &list));
	EXPECT_STREQ("CUDA", rig_list_get_gpu(list, 0)->name);
	EXPECT_STREQ("0000:01:00.0", rig_list_get_gpu(list, 0)->bus);
	EXPECT_EQ(NULL, rig_list_get_gpu(list, 1));
	rig_list_free(list);
}

TEST(hiding_every_gpu_is_named_as_the_cause)
{
	struct rig_list *list;

	setenv("CUDA_VISIBLE_DEVICES", "7", 1);
	EXPECT_REFUSED(rig_list_path(RIG_PATH_CUDA, &list), -ENXIO, "CUDA_VISIBLE_DEVICES is '7'");
}

static const char *bus_opened_by(const char *selector)
{
	static char bus[24];
	struct rig_device *device;

	if (rig_open(selector, NULL, &device))
		return rig_error_message();
	snprintf(bus, sizeof(bus), "%s", rig_device_get_info(device)->gpu->bus);
	rig_close(device);
	return bus;
}

TEST(each_kind_of_selector_opens_its_gpu)
{
	struct rig_list *list;

	ASSERT_OK(rig_list_path(RIG_PATH_CUDA, &list));
	EXPECT_STREQ("0000:c1:00.0", bus_opened_by(NULL));
	EXPECT_STREQ("0000:01:00.0", bus_opened_by("CUDA:1"));
	EXPECT_STREQ("0000:01:00.0", bus_opened_by("0"));
	EXPECT_STREQ("0000:c1:00.0", bus_opened_by("00000000:C1:00.0"));
	EXPECT_STREQ("0000:01:00.0", bus_opened_by(rig_list_get_gpu(list, 1)->uuid));
	rig_list_free(list);
	list = NULL;
	EXPECT_NO_LEAK();
}

TEST(rig_device_steers_first_open_but_not_a_selector)
{
	struct rig_device *device;

	setenv("RIG_DEVICE", "01:00.0", 1);
	EXPECT_STREQ("0000:01:00.0", bus_opened_by(NULL));
	EXPECT_STREQ("0000:c1:00.0", bus_opened_by("CUDA"));
	setenv("RIG_DEVICE", "CUDA:2", 1);
	EXPECT_REFUSED(rig_open(NULL, NULL, &device), -ENOENT,
		       "RIG_DEVICE: no GPU or card matches");
}

TEST(open_options_are_checked_and_can_grow)
{
	struct {
		struct rig_open_options known;
		uint64_t newer;
	} options = { .known.size = sizeof(options) };
	struct rig_device *device;

	ASSERT_OK(rig_open(NULL, &options.known, &device));
	rig_close(device);
	options.newer = 1;
	EXPECT_REFUSED(rig_open(NULL, &options.known, &device), -E2BIG, "rig_open_options");

	options.known.size = offsetof(struct rig_open_options, hang_timeout_ns);
	options.known.hang_timeout_ns = 1;
	ASSERT_OK(rig_open(NULL, &options.known, &device));
	rig_close(device);
	options.known.flags = 1u << 31;
	EXPECT_REFUSED(rig_open(NULL, &options.known, &device), -EINVAL, "flags");
	options.known = (struct rig_open_options){ .size = sizeof(options.known), .wait = 9 };
	EXPECT_REFUSED(rig_open(NULL, &options.known, &device), -EINVAL, "wait");
	options.known.size = 0;
	EXPECT_REFUSED(rig_open(NULL, &options.known, &device), -EINVAL, "sizeof");
}

TEST_HARNESS_MAIN

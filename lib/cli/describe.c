// SPDX-License-Identifier: MIT
#include "describe.h"
#include "cli.h"
#include "proc_folder.h"

static const char *const card_types[] = {
	[RIG_CARD_UNKNOWN] = "",
	[RIG_CARD_DISCRETE] = "discrete",
	[RIG_CARD_INTEGRATED] = "integrated",
	[RIG_CARD_VIRTUAL] = "virtual",
};

const char *describe_type(enum rig_card_type type)
{
	return card_types[type];
}

/* Text that is not UTF-8 counts as unknown too. */
static json_t *text(const char *value)
{
	return (value[0] ? json_string(value) : NULL) ?: json_null();
}

static json_t *amount(uint64_t value)
{
	return value ? json_integer(value) : json_null();
}

static json_t *pci_id(uint16_t id)
{
	return id ? json_sprintf("%04x", id) : json_null();
}

static json_t *describe_link(struct rig_link link)
{
	if (!link.lanes || !link.megatransfers)
		return json_null();
	return json_pack("{s:i, s:i}", "megatransfers_per_second", link.megatransfers, "lanes",
			 link.lanes);
}

json_t *describe_gpu(const struct rig_gpu_info *gpu)
{
	json_t *object = json_object();

	json_object_set_new(object, "path", text(rig_path_name(gpu->path)));
	json_object_set_new(object, "name", text(gpu->name));
	json_object_set_new(object, "ordinal", json_integer(gpu->ordinal));
	json_object_set_new(object, "compute_units", amount(gpu->compute_units));
	json_object_set_new(object, "memory_bytes", amount(gpu->memory_bytes));
	json_object_set_new(object, "driver_version", text(gpu->driver_version));
	json_object_set_new(object, "uuid", text(gpu->uuid));
	json_object_set_new(object, "error", text(gpu->refusal));
	return object;
}

json_t *describe_card(const struct rig_card_info *card, bool is_live)
{
	json_t *object = json_object(), *gpus = json_array();
	struct proc_folder proc = proc_folder_of(card, is_live);

	for (size_t i = 0; i < card->gpu_count; i++)
		json_array_append_new(gpus, describe_gpu(card->gpus[i]));
	json_object_set_new(object, "index", json_integer(card->index));
	json_object_set_new(object, "bus", text(card->bus));
	json_object_set_new(object, "uuid", text(card->uuid));
	json_object_set_new(object, "vendor", text(card->vendor));
	json_object_set_new(object, "vendor_id", pci_id(card->vendor_id));
	json_object_set_new(object, "device_id", pci_id(card->device_id));
	json_object_set_new(object, "subsystem_vendor_id", pci_id(card->subsystem_vendor_id));
	json_object_set_new(object, "subsystem_device_id",
			    card->subsystem_vendor_id ?
				    json_sprintf("%04x", card->subsystem_device_id) :
				    json_null());
	json_object_set_new(object, "class", pci_id(card->class_code >> 8));
	json_object_set_new(object, "revision",
			    card->revision >= 0 ? json_sprintf("%02x", card->revision) :
						  json_null());
	json_object_set_new(object, "name", text(card->product));
	json_object_set_new(object, "architecture", text(card->architecture));
	json_object_set_new(object, "type", text(describe_type(card->type)));
	json_object_set_new(object, "driver", text(card->driver));
	json_object_set_new(object, "driver_version", text(card->driver_version));
	json_object_set_new(object, "memory_bytes", amount(card->memory_bytes));
	json_object_set_new(object, "numa_node",
			    card->numa_node >= 0 ? json_integer(card->numa_node) : json_null());
	json_object_set_new(object, "link", describe_link(card->link));
	json_object_set_new(object, "max_link", describe_link(card->max_link));
	json_object_set_new(object, "proc", text(proc.path));
	json_object_set_new(object, "gpus", gpus);
	return object;
}

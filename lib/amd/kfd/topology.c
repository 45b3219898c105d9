// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <linux/kfd_sysfs.h>

#include "amd/kfd/topology.h"
#include "core/bus.h"
#include "core/error.h"
#include "core/util.h"

/* A page, as sysfs gives it. */
#define PROPERTIES_MAX 4097

/* A NULL name ends a table. */
struct property {
	const char *name;
	uint64_t *value;
	uint64_t max;
};

static int parse_line(const char *line, const struct property *wanted)
{
	size_t length = strcspn(line, " \n");
	const char *digits = line + length + 1;
	char *end;

	while (wanted->name &&
	       (strlen(wanted->name) != length || strncmp(wanted->name, line, length)))
		wanted++;
	if (!wanted->name)
		return 0;
	if (line[length] != ' ' || !isdigit((unsigned char)*digits))
		return error_set(-EBADMSG, "its %s is not a number", wanted->name);
	errno = 0;
	*wanted->value = strtoull(digits, &end, 10);
	if (errno || (*end && *end != '\n') || *wanted->value > wanted->max)
		return error_set(-EBADMSG, "its %s is not a number up to %llu", wanted->name,
				 (unsigned long long)wanted->max);
	return 0;
}

static int parse_properties(const char *text, const struct property *wanted)
{
	int err = 0;

	while (*text && !err) {
		err = parse_line(text, wanted);
		text += strcspn(text, "\n");
		text += *text == '\n';
	}
	return err;
}

int kfd_node_parse(const char *properties, struct kfd_node *node)
{
#define FIELD(name, max)                \
	{                               \
		#name, &node->name, max \
	}
	const struct property wanted[] = {
		FIELD(simd_count, UINT16_MAX),	       FIELD(simd_per_cu, UINT16_MAX),
		FIELD(max_waves_per_simd, UINT16_MAX), FIELD(max_slots_scratch_cu, UINT16_MAX),
		FIELD(lds_size_in_kb, UINT16_MAX),     FIELD(num_xcc, UINT16_MAX),
		FIELD(array_count, UINT16_MAX),	       FIELD(simd_arrays_per_engine, UINT16_MAX),
		FIELD(cu_per_simd_array, UINT16_MAX),  FIELD(gfx_target_version, UINT32_MAX),
		FIELD(capability, UINT32_MAX),	       FIELD(cwsr_size, UINT32_MAX),
		FIELD(ctl_stack_size, UINT32_MAX),     FIELD(vendor_id, UINT16_MAX),
		FIELD(device_id, UINT16_MAX),	       FIELD(domain, UINT32_MAX),
		FIELD(location_id, UINT16_MAX),	       FIELD(unique_id, UINT64_MAX),
		FIELD(drm_render_minor, UINT32_MAX),   { 0 },
	};
#undef FIELD
	int err;

	*node = (struct kfd_node){ 0 };
	err = parse_properties(properties, wanted);
	node->num_xcc = node->num_xcc ?: 1;
	if (!err && node->simd_count && !(node->simd_per_cu && node->simd_arrays_per_engine))
		return error_set(-EBADMSG,
				 "it has SIMDs, but none in a compute unit, or no arrays");
	return err;
}

struct rig_amd_version kfd_node_target(const struct kfd_node *node)
{
	uint32_t version = node->gfx_target_version;

	return (struct rig_amd_version){ version / 10000, version / 100 % 100, version % 100 };
}

/* A partition's number takes the place of the PCI function, unless there is such a function. */
static void locate(const struct machine *machine, struct kfd_node *node)
{
	struct rig_amd_version target = kfd_node_target(node);
	struct bus_address address = { node->domain, node->location_id >> 8,
				       node->location_id >> 3 & 0x1f, node->location_id & 7, true };

	bus_format(node->bus, sizeof(node->bus), address);
	if (!address.function || target.major != 9 || target.minor < 4 ||
	    sysfs_exists(machine, "/sys/bus/pci/devices/%s", node->bus))
		return;
	node->partition = address.function;
	address.function = 0;
	bus_format(node->bus, sizeof(node->bus), address);
}

struct walk {
	const struct machine *machine;
	const struct kfd_node *node;
	const char *folder;
	void *result;
};

static int read_entry(const struct walk *walk, const char *name, const struct property *wanted)
{
	char text[PROPERTIES_MAX];
	int err = sysfs_read(walk->machine, text, sizeof(text), KFD_NODES "/%u/%s/%s/properties",
			     walk->node->number, walk->folder, name);

	return err ?: parse_properties(text, wanted);
}

static int visit(struct walk walk, int (*visitor)(const char *name, void *context))
{
	int err = sysfs_visit(walk.machine, visitor, &walk, KFD_NODES "/%u/%s", walk.node->number,
			      walk.folder);

	return err == -ENOENT ? 0 : err;
}

static int add_bank(const char *name, void *context)
{
	const struct walk *walk = context;
	struct kfd_node *node = walk->result;
	uint64_t type = HSA_MEM_HEAP_TYPE_SYSTEM, bytes = 0;
	const struct property wanted[] = {
		{ "heap_type", &type, UINT32_MAX },
		{ "size_in_bytes", &bytes, UINT64_C(1) << 48 },
		{ 0 },
	};
	int err = read_entry(walk, name, wanted);

	if (type == HSA_MEM_HEAP_TYPE_FB_PUBLIC || type == HSA_MEM_HEAP_TYPE_FB_PRIVATE) {
		node->vram_bytes += bytes;
		node->is_vram_visible = type == HSA_MEM_HEAP_TYPE_FB_PUBLIC;
	}
	return err;
}

int kfd_node_read(const struct machine *machine, uint32_t number, struct kfd_node *node)
{
	char text[PROPERTIES_MAX];
	int err = sysfs_read(machine, text, sizeof(text), KFD_NODES "/%u/properties", number);

	if (err)
		return err;
	err = kfd_node_parse(text, node);
	node->number = number;
	if (!err && node->simd_count) {
		locate(machine, node);
		err = visit((struct walk){ machine, node, "mem_banks", node }, add_bank);
	}
	return err ? error_prefix(err, "KFD's node %u", number) : 0;
}

/* A link to a GPU that the process is denied cannot be read either. */
static int add_peer(const char *name, void *context)
{
	const struct walk *walk = context;
	uint64_t *peers = walk->result, to = KFD_NODES_MAX, flags = 0;
	const struct property wanted[] = {
		{ "node_to", &to, UINT32_MAX },
		{ "flags", &flags, UINT32_MAX },
		{ 0 },
	};
	int err = read_entry(walk, name, wanted);

	if (!err && to < KFD_NODES_MAX && !(flags & HSA_IOLINK_FLAGS_NO_PEER_TO_PEER_DMA))
		peers[to / 64] |= UINT64_C(1) << to % 64;
	return err == -EPERM || err == -EACCES ? 0 : err;
}

/*
 * XGMI links are of the first kind. One of the second is there if its far end can reach this BAR.
 */
int kfd_node_read_peers(const struct kfd_node *node, uint64_t peers[KFD_NODES_MAX / 64])
{
	return visit((struct walk){ &this_machine, node, "io_links", peers }, add_peer) ?:
		       visit((struct walk){ &this_machine, node, "p2p_links", peers }, add_peer);
}

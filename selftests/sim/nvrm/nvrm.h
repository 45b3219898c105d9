/* SPDX-License-Identifier: MIT */
/*
 * NVIDIA's resource manager (RM): the clients, objects and controls that both the kernel driver
 * and the GSP answer. A front end brings the calls, as ioctls or as RPCs, and adds the classes
 * and controls that only it has. Nothing here locks. Results are NV_STATUS values.
 *
 * Classes here: the root client, device, subdevice, address space, channel group, context share,
 * channel, usermode, compute, copy and debugger. Their controls are in controls.c and queries.c.
 */
#ifndef SIM_NVRM_H
#define SIM_NVRM_H

#include "nvhost/nvhost.h"

/* nvstatuscodes.h */
enum nvrm_status {
	NV_OK = 0x00,
	NV_ERR_BUFFER_TOO_SMALL = 0x02,
	NV_ERR_GPU_UUID_NOT_FOUND = 0x12,
	NV_ERR_ILLEGAL_ACTION = 0x16,
	NV_ERR_IN_USE = 0x17,
	NV_ERR_INSERT_DUPLICATE_NAME = 0x19,
	NV_ERR_INSUFFICIENT_RESOURCES = 0x1a,
	NV_ERR_INSUFFICIENT_PERMISSIONS = 0x1b,
	NV_ERR_INVALID_ADDRESS = 0x1e,
	NV_ERR_INVALID_ARGUMENT = 0x1f,
	NV_ERR_INVALID_CHANNEL = 0x21,
	NV_ERR_INVALID_CLASS = 0x22,
	NV_ERR_INVALID_CLIENT = 0x23,
	NV_ERR_INVALID_DEVICE = 0x26,
	NV_ERR_INVALID_EVENT = 0x28,
	NV_ERR_INVALID_FLAGS = 0x29,
	NV_ERR_INVALID_LIMIT = 0x2e,
	NV_ERR_INVALID_OBJECT = 0x31,
	NV_ERR_INVALID_OBJECT_HANDLE = 0x33,
	NV_ERR_INVALID_OBJECT_PARENT = 0x36,
	NV_ERR_INVALID_OFFSET = 0x37,
	NV_ERR_INVALID_OWNER = 0x39,
	NV_ERR_INVALID_PARAM_STRUCT = 0x3a,
	NV_ERR_INVALID_PARAMETER = 0x3b,
	NV_ERR_INVALID_POINTER = 0x3d,
	NV_ERR_INVALID_STATE = 0x40,
	NV_ERR_NO_MEMORY = 0x51,
	NV_ERR_NOT_SUPPORTED = 0x56,
	NV_ERR_OBJECT_NOT_FOUND = 0x57,
	NV_ERR_OTHER_DEVICE_FOUND = 0x5a,
	NV_ERR_OUT_OF_RANGE = 0x5b,
	NV_ERR_PAGE_TABLE_NOT_AVAIL = 0x5d,
	NV_ERR_STATE_IN_USE = 0x63,
	NV_ERR_UVM_ADDRESS_IN_USE = 0x68,
};

/* Parameters whose size goes by release. A table's row may give one in place of a size. */
enum nvrm_sized {
	NVRM_CLIENT_PARAMS = 1 << 20,
	NVRM_VASPACE_PARAMS,
	NVRM_CHANNEL_PARAMS,
	NVRM_MEMORY_PARAMS,
	NVRM_BUILD_VERSION_PARAMS,
	NVRM_PROBED_IDS_PARAMS,
	NVRM_CLASS_LIST_PARAMS,
	NVRM_NAME_PARAMS,
	NVRM_ENGINES_PARAMS,
	NVRM_GRAPHICS_INFO_PARAMS,
	NVRM_MEMORY_INFO_PARAMS,
	NVRM_SCHEDULE_PARAMS,
	NVRM_MAP_DMA_PARAMS,
	NVRM_UNMAP_DMA_PARAMS,
	NVRM_UVM_MAP_PARAMS,
	NVRM_UVM_FREE_PARAMS,
	NVRM_UVM_UNREGISTER_CHANNEL_PARAMS,
};

enum nvrm_kind {
	NVRM_CLIENT,
	NVRM_DEVICE,
	NVRM_SUBDEVICE,
	NVRM_VASPACE,
	NVRM_GROUP,
	NVRM_SHARE,
	NVRM_CHANNEL,
	NVRM_USERMODE,
	NVRM_COMPUTE,
	NVRM_COPY,
	NVRM_DEBUGGER,
	/* For a front end's classes. */
	NVRM_MEMORY,
	NVRM_VIRTUAL,
	NVRM_EVENT,
	NVRM_OTHER,
};

/* Filled in by the front end, and kept alive by it. */
struct nvrm_gpu {
	struct nvhost *host;
	void *owner;
	uint32_t id, instance;
	uint8_t uuid[16];
	const char *name;
	uint32_t domain;
	uint8_t bus, slot, revision;
	uint16_t device_id;
	uint64_t vram_bytes, free_bytes, bar1_bytes;
};

/* NV_MEMORY_DESC_PARAMS */
struct nvrm_memory_desc {
	uint64_t base, size;
	uint32_t space, cache;
};

/* What NV_CHANNEL_ALLOC_PARAMS said. Of its arrays, the first element. */
struct nvrm_channel_params {
	uint32_t error_handle, userd_handle, flags, internal_flags, cid;
	uint64_t userd_offset;
	struct nvrm_memory_desc instance, userd, ramfc, method_buffer, notifier;
};

struct nvrm_object {
	struct nvrm *rm;
	struct nvrm_object *client, *parent, *children, *sibling;
	struct nvrm_gpu *gpu; /* NULL for a client */
	uint32_t handle, class;
	enum nvrm_kind kind;
	void *state; /* the front end's own */

	/* Of an address space. A device's flags are its vaMode. */
	uint32_t flags;
	uint64_t base, size;
	/* Of a group, share or channel. NULL is the device's own space. */
	struct nvrm_object *vaspace;
	/* Of a group or channel. A channel made under a device is its own group. */
	uint32_t engine; /* NV2080_ENGINE_TYPE */
	struct nvrm_object *group, *share;
	uint64_t timeslice_us;
	bool scheduled;
	/* Of a channel. */
	struct nvrm_channel_params params;
	struct nvhost_channel_config config;
	struct nvhost_channel *channel;
	/* Of a debugger: the compute object. */
	struct nvrm_object *target;
};

/* A table of either ends with a zero row. A front end's row hides the one here. */
struct nvrm_class {
	uint32_t class;
	enum nvrm_kind kind;
	uint32_t parents; /* a bit for each kind */
	uint32_t size;
	bool optional; /* its parameters may be NULL */
	uint32_t (*create)(struct nvrm_object *object, void *params);
};

struct nvrm_control {
	uint32_t command;
	enum nvrm_kind kind; /* of the object that takes it */
	uint32_t size;
	uint32_t (*run)(struct nvrm_object *object, void *params);
};

struct nvrm_config {
	unsigned int release; /* 570 for 570.144 */
	unsigned int update;  /* 144000 for 570.144, 54003 for 535.54.03; 0 is the branch's last */
	/*
	 * The GSP: the caller chooses every handle, gives a channel its memory, and gets a token
	 * that lacks the runlist. Controls that only the CPU's half of RM has are refused.
	 */
	bool firmware;
	void *owner;
	const struct nvrm_class *classes;
	const struct nvrm_control *controls;

	void (*complain)(void *owner, const char *message);
	/*
	 * An object has passed the checks here, and is in the tree. Anything but NV_OK refuses it.
	 * For a channel this must fill in object->config's runlist, id, userd and notifier. The
	 * config's context is the object, and its nvhost channel is made next.
	 */
	uint32_t (*created)(struct nvrm_object *object, void *params);
	/* The rest may be NULL. */
	/* For each object that created() took, children first. */
	void (*freeing)(struct nvrm_object *object);
	/* A channel is about to be put on its runlist or taken off. It may be refused. */
	uint32_t (*scheduling)(struct nvrm_object *channel, bool on);
	/* A control of this library's has succeeded. */
	void (*controlled)(struct nvrm_object *object, uint32_t command, void *params);
};

struct nvrm *nvrm_create(const struct nvrm_config *config);
/* Frees every client. Call it before nvhost_destroy(). */
void nvrm_destroy(struct nvrm *rm);
void nvrm_add_gpu(struct nvrm *rm, struct nvrm_gpu *gpu);
void *nvrm_owner(const struct nvrm *rm);

/* The bytes of an enum nvrm_sized in this release. Any smaller number is its own result. */
uint32_t nvrm_size(const struct nvrm *rm, uint32_t size);
/* The same for a control's parameters; negative if there is no such control. */
int nvrm_control_size(const struct nvrm *rm, uint32_t command);
/* The size of a class's parameters in this release; negative if there is no such class. */
int nvrm_alloc_size(const struct nvrm *rm, uint32_t class);
/*
 * @params is NULL or has nvrm_alloc_size() bytes, and is written to. A *@handle of 0 asks RM to
 * choose one. A new client's handle is *@handle, or else @client.
 */
uint32_t nvrm_alloc(struct nvrm *rm, uint32_t client, uint32_t parent, uint32_t *handle,
		    uint32_t class, void *params);
/* A command that is not simulated is a complaint, and NV_ERR_NOT_SUPPORTED. */
uint32_t nvrm_control(struct nvrm *rm, uint32_t client, uint32_t handle, uint32_t command,
		      void *params, size_t size);
/* With its children, and whatever depends on it. */
uint32_t nvrm_free(struct nvrm *rm, uint32_t client, uint32_t handle);

/* NULL if there is none. A client's handle finds the client. */
struct nvrm_object *nvrm_find(const struct nvrm *rm, uint32_t client, uint32_t handle);
/* Every object of every client, parents first: pass NULL to start. */
struct nvrm_object *nvrm_next(const struct nvrm *rm, const struct nvrm_object *object);

/* The answer for an NV2080_CTRL_GR_INFO index. False if it is not simulated. */
bool nvrm_graphics_info(const struct nvhost_chip *chip, uint32_t index, uint32_t *value);
/* The same for NV2080_CTRL_FB_INFO. */
bool nvrm_memory_info(const struct nvrm_gpu *gpu, uint32_t index, uint32_t *value);
/* Answers @count pairs of an index and its value, for either of those. */
uint32_t nvrm_answer_list(struct nvrm_object *object, bool graphics, uint32_t *pairs, size_t count);
/* The classes that a chip lists. Returns how many, at most NVRM_MAX_CLASSES. */
#define NVRM_MAX_CLASSES 32
size_t nvrm_class_list(const struct nvhost_chip *chip, uint32_t *classes);
/* The UUID that every stand-in gives to "MODEL@0000:01:00.0". */
void nvrm_uuid(const char *card, uint8_t uuid[16]);
/* As "GPU-" and five groups of digits. */
#define NVRM_UUID_TEXT_BYTES 41
void nvrm_uuid_text(const uint8_t uuid[16], char *text);

#endif

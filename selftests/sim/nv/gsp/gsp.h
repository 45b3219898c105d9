/* SPDX-License-Identifier: MIT */
/*
 * The GSP's firmware, release 570.144, as its driver sees it. Only the driver's half of the
 * protocol is published, so the rules here are those that NVIDIA's driver keeps. nvrm answers for
 * objects and nvhost runs their channels. Offsets in structures are those of NVIDIA's headers.
 */
#ifndef SIM_NV_GSP_H
#define SIM_NV_GSP_H

#include "boot/boot.h"
#include "nvrm/nvrm.h"

/* A driver learns these from the GSP, so they are made up. */
#define NV_GSP_VECTOR	      155
#define NV_METHOD_BUFFER_SIZE 0x5000
#define NV_INTERNAL_CLIENT    0xc2000006
#define NV_INTERNAL_DEVICE    0xabcd0080
#define NV_INTERNAL_SUBDEVICE 0xabcd2080

#define NV_SUSPENDED	   0x80000000 /* in the first mailbox */
#define NV_RPC_HEADER_SIZE 32
#define NV_MAX_RPC_SIZE	   SIM_MIB(1)
#define NV_QUEUE_PAGES	   512
#define NV_CHANNEL_IDS	   2048
#define NV_CONTEXT_BUFFERS 13

/* In the heap outside WPR2 */
#define NV_HEAP_BAR_INSTANCES 0x1000
#define NV_HEAP_BAR_TABLES    0x4000
#define NV_HEAP_RUNLISTS      0x10000

/* rpc_global_enums.h */
enum nv_function {
	NV_RPC_FREE = 10,
	NV_RPC_UNLOADING_GUEST_DRIVER = 47,
	NV_RPC_SET_PAGE_DIRECTORY = 54,
	NV_RPC_GET_GSP_STATIC_INFO = 65,
	NV_RPC_CONTINUATION_RECORD = 71,
	NV_RPC_GSP_SET_SYSTEM_INFO = 72,
	NV_RPC_SET_REGISTRY = 73,
	NV_RPC_GSP_RM_CONTROL = 76,
	NV_RPC_UNSET_PAGE_DIRECTORY = 79,
	NV_RPC_GSP_RM_ALLOC = 103,
	NV_EVENT_GSP_INIT_DONE = 0x1001,
	NV_EVENT_GSP_RUN_CPU_SEQUENCER = 0x1002,
	NV_EVENT_RC_TRIGGERED = 0x1004,
	NV_EVENT_OS_ERROR_LOG = 0x1006,
	NV_EVENT_UCODE_LIBOS_PRINT = 0x100c,
	NV_EVENT_GSP_LOCKDOWN_NOTICE = 0x101c,
	NV_EVENT_GSP_POST_NOCAT_RECORD = 0x1020,
};

enum nv_gsp_state {
	NV_GSP_OFF,
	NV_GSP_STARTING,
	NV_GSP_SEQUENCING, /* suspended, while the CPU does what it has asked */
	NV_GSP_INITIALISING,
	NV_GSP_RUNNING,
	NV_GSP_UNLOADING,
	NV_GSP_SUSPENDED,
	NV_GSP_HUNG,
};

struct nv_message {
	uint32_t function, result, sequence;
	uint8_t *body;
	size_t size;
};

struct nv_ring {
	uint64_t header, entries; /* in the shared memory */
	uint32_t count, read, write, sequence;
	uint64_t read_pointer; /* where its reader publishes its progress */
};

struct nv_queues {
	uint64_t pages[NV_QUEUE_PAGES];
	struct nv_ring commands, status;
	struct nv_record *outbox; /* what the status queue has had no room for */
	bool broken;
};

struct nv_context_buffer {
	struct nv_place place;
	uint64_t address, size; /* 0 until it is mapped, and until it is initialised */
};

/* What the GSP keeps for an object of the resource manager's. */
struct nv_resource {
	uint64_t pdb; /* of an address space, or of a device for its own; 0 for none */
	/* Of a group */
	struct nv_context_buffer buffers[NV_CONTEXT_BUFFERS];
	/* Of a channel */
	struct nv_runlist *runlist;
	struct nv_place instance;
	bool privileged, listed, computes, vetted;
};

struct nv_gsp {
	struct nv_gpu *gpu;

	/* Stopping it clears everything from here on. */
	enum nv_gsp_state state;
	uint64_t due_ns;
	struct nv_place arguments;
	struct nv_queues queues;
	struct nv_message request; /* gathered so far */
	bool rung, knows_system, knows_registry, sequencer_ran, has_golden, has_work, stopping;
	unsigned int replies;
	uint64_t bar_roots[2];

	struct nvhost *host;
	struct nvrm *rm;
	struct nvrm_gpu rm_gpu;
	struct nvrm_class classes[3];
	struct nvrm_object *channels[NV_CHANNEL_IDS];
};

static inline struct nv_gsp *nv_gsp_of(const struct nvrm_object *object)
{
	return nvrm_owner(object->rm);
}

static inline struct nv_resource *nv_resource_of(const struct nvrm_object *object)
{
	return object->state;
}

/* Complains, and gives @status. */
#define nv_deny(gsp, status, ...) (nv_complain((gsp)->gpu, __VA_ARGS__), (uint32_t)(status))

/* life.c */
void nv_gsp_start(struct nv_gsp *gsp, struct nv_place arguments);
void nv_gsp_run(struct nv_gsp *gsp);
void nv_gsp_unload(struct nv_gsp *gsp);
void nv_gsp_stop(struct nv_gsp *gsp);
bool nv_gsp_is_up(const struct nv_gsp *gsp);

/* arguments.c and queue.c. Whatever returns false has complained. */
bool nv_gsp_read_arguments(struct nv_gsp *gsp);
bool nv_queues_link(struct nv_gsp *gsp, const uint8_t *arguments);
/* Takes note of the write pointer: the GSP does not look at it unless it is told to. */
void nv_queues_notice(struct nv_gsp *gsp);
/* Appends the next record's body to the request. False if there is none, or it is damaged. */
bool nv_queues_receive(struct nv_gsp *gsp, bool *is_full);
void nv_queues_send(struct nv_gsp *gsp, const struct nv_message *message);
void nv_queues_flush(struct nv_gsp *gsp);
void nv_queues_drop(struct nv_queues *queues);

/* events.c */
void nv_send_event(struct nv_gsp *gsp, uint32_t function, uint32_t result, void *body, size_t size);
/* @channel may be NULL. */
void nv_log_error(struct nv_gsp *gsp, uint32_t xid, const struct nvrm_object *channel,
		  const char *text);
void nv_send_assertion(struct nv_gsp *gsp, const char *source, uint32_t status);
void nv_send_chatter(struct nv_gsp *gsp);
void nv_send_fault(struct nv_gsp *gsp, const struct nvrm_object *channel,
		   const struct nvhost_fault *fault);

/* sequencer.c */
void nv_sequencer_ask(struct nv_gsp *gsp);
nv_program nv_sequencer_program;
bool nv_sequencer_resume(struct nv_gsp *gsp);

/* rpc.c: answers all that has been noticed. */
void nv_serve(struct nv_gsp *gsp);

/* system.c: the two messages that come before the GSP starts. */
uint32_t nv_set_system_info(struct nv_gsp *gsp, uint8_t *body, size_t size);
uint32_t nv_set_registry(struct nv_gsp *gsp, uint8_t *body, size_t size);

/* objects.c */
void nv_objects_start(struct nv_gsp *gsp);
void nv_objects_stop(struct nv_gsp *gsp);

/* facts.c */
typedef uint32_t nv_control(struct nvrm_object *object, void *params);
nv_control nv_get_engines, nv_get_vectors, nv_get_graphics_info, nv_get_floorsweeping;
uint32_t nv_get_static_info(struct nv_gsp *gsp, uint8_t *body, size_t size);
/* Of an NV2080_ENGINE_TYPE that runs channels here; else NULL. */
struct nv_runlist *nv_runlist_of(struct nv_gpu *gpu, uint32_t engine);
unsigned int nv_vector_of(uint32_t engine);

/* spaces.c */
nv_control nv_set_directory, nv_unset_directory, nv_copy_reserved, nv_invalidate;
uint64_t nv_channel_pdb(const struct nvrm_object *channel);
/* Whether the driver may give the GSP this memory. If not, it complains. */
bool nv_is_usable(struct nv_gsp *gsp, const char *what, struct nv_place place, uint64_t size,
		  uint64_t alignment);

/* context.c */
nv_control nv_get_context_sizes, nv_promote;
uint32_t nv_graphics_object_created(struct nvrm_object *object);
/* Whether a channel that computes has all that a context needs. If not, it complains. */
bool nv_has_context(const struct nvrm_object *channel);

/* channels.c */
nv_control nv_promote_method_buffers;
struct nvhost_place nv_host_place(struct nv_gpu *gpu, struct nv_place place);
uint32_t nv_channel_created(struct nvrm_object *channel);
void nv_channel_freeing(struct nvrm_object *channel);
uint32_t nv_channel_scheduling(struct nvrm_object *channel, bool on);
void nv_rebuild_runlist(struct nv_gsp *gsp, struct nv_runlist *runlist);

/* engines.c */
extern const struct nvhost_ops nv_engine_ops;
void nv_gsp_doorbell(struct nv_runlist *runlist, unsigned int id);
void nv_gsp_run_channels(struct nv_gsp *gsp);

/* tlb.c */
enum nvhost_translation nv_tlb_translate(struct nv_gpu *gpu, uint64_t pdb, uint64_t address,
					 bool write, struct nv_place *place);
/* Of one address space, or with 0 of all. */
void nv_tlb_flush(struct nv_tlb *tlb, uint64_t pdb);
void nv_tlb_check_idle(struct nv_gpu *gpu);

#endif

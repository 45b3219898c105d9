// SPDX-License-Identifier: MIT
/*
 * The security processor, which starts the FMC on the GSP when it is sent a chain of trust. The FMC
 * then does the booter's work. pub:hopper/gh100/dev_fsp_pri.h has the registers, and
 * rm:fsp/arch/hopper/kern_fsp_gh100.c the protocol.
 */
#include "boot.h"
#include "gsp/gsp.h"

#define CHANNEL_SIZE  1024
#define ANSWER_NS     NV_MS(1)
#define FMC_NS	      NV_MS(2)
#define EMEMC_ADDRESS NV_MASK(15, 2)
#define EMEMC_AINCW   NV_BIT(24)
#define EMEMC_AINCR   NV_BIT(25)

/* fsp_mctp_format.h, fsp_nvdm_format.h */
#define WHOLE_MESSAGE	  (NV_BIT(31) | NV_BIT(30))
#define NVIDIA_MESSAGE	  0x10de7e
#define HEADERS_SIZE	  8
#define TYPE_COT	  0x14
#define TYPE_RESPONSE	  0x15
#define INVALID_STATE	  0x9e
#define NOT_SUPPORTED	  0xa0
#define INVALID_DATA	  0xa1
#define RESPONSE_ERROR_AT 16
#define FMC_ERROR	  0xb /* made up */

/* NVDM_PAYLOAD_COT, in kern_fsp_cot_payload.h */
struct __attribute__((packed)) chain {
	uint16_t version, size;
	uint64_t fmc, system_frts;
	uint32_t system_frts_size;
	uint64_t frts_from_end;
	uint32_t frts_size;
	uint8_t hash[48], key[384], signature[384];
	uint64_t arguments;
};

/* GSP_FMC_BOOT_PARAMS, in gspifpub.h */
struct fmc_arguments {
	uint32_t keys, padding;
	uint32_t meta_target, meta_size;
	uint64_t meta, carveout;
	uint32_t carveout_size;
	uint8_t boots_rm;
	uint32_t libos_target, more_padding;
	uint64_t libos;
};

enum state {
	IDLE,
	THINKING,
	STARTING_FMC,
	IN_FMC,
	STUCK,
};

struct nv_fsp {
	struct nv_gpu *gpu;
	enum state state;
	uint64_t due_ns;
	uint32_t control, head, tail, reply_head, reply_tail;
	bool has_started_fmc, result_unread;
	struct chain chain;
	uint8_t memory[CHANNEL_SIZE];
};

bool nv_fsp_hides_gsp(const struct nv_fsp *fsp)
{
	return !fsp->has_started_fmc;
}

static bool field_matches(const uint8_t *field, size_t size, struct nv_blob file)
{
	if (file.size > size || memcmp(field, file.data, file.size) != 0)
		return false;
	for (size_t i = file.size; i < size; i++)
		if (field[i])
			return false;
	return true;
}

static bool is_trusted(struct nv_gpu *gpu, const struct chain *chain)
{
	const struct nv_firmware *files = nv_firmware(gpu);
	uint32_t word;

	if (!files)
		return false;
	if (chain->version != 2 || chain->size != sizeof(*chain))
		return nv_refuse(gpu, "the chain of trust has version %u and size %u",
				 chain->version, chain->size);
	if (!field_matches(chain->hash, sizeof(chain->hash), files->fmc_hash) ||
	    !field_matches(chain->key, sizeof(chain->key), files->fmc_key) ||
	    !field_matches(chain->signature, sizeof(chain->signature), files->fmc_signature))
		return nv_refuse(gpu, "the chain of trust lacks the FMC's hash, key or signature");
	if (chain->frts_size != NV_FRTS_SIZE || chain->frts_from_end % NV_WPR_ALIGNMENT ||
	    chain->frts_from_end > gpu->chip->vram_size / 4)
		return nv_refuse(gpu, "the chain of trust misplaces FRTS in VRAM");
	if (chain->system_frts_size &&
	    !nv_boot_read(gpu,
			  nv_system(chain->system_frts + chain->system_frts_size - sizeof(word)),
			  &word, sizeof(word)))
		return false;
	return nv_boot_matches(gpu, "the FMC", chain->fmc, files->fmc);
}

static uint64_t frts_of(const struct nv_fsp *fsp)
{
	return fsp->gpu->chip->vram_size - fsp->chain.frts_from_end - NV_FRTS_SIZE;
}

static uint32_t take_chain(struct nv_fsp *fsp, size_t size)
{
	struct nv_gpu *gpu = fsp->gpu;

	if (size < sizeof(fsp->chain)) {
		nv_complain(gpu, "the chain of trust is cut short, at %zu bytes", size);
		return INVALID_DATA;
	}
	if (!nv_boot_begin(gpu, "the chain of trust"))
		return INVALID_STATE;
	memcpy(&fsp->chain, fsp->memory + HEADERS_SIZE, sizeof(fsp->chain));
	if (!is_trusted(gpu, &fsp->chain))
		return INVALID_DATA;
	gpu->boot->wpr2_start = frts_of(fsp);
	gpu->boot->wpr2_end = frts_of(fsp) + NV_FRTS_SIZE;
	fsp->state = STARTING_FMC;
	fsp->has_started_fmc = false;
	return 0;
}

static uint32_t obey(struct nv_fsp *fsp, uint32_t transport, uint32_t message)
{
	const size_t size = fsp->tail + sizeof(uint32_t);

	if (size < HEADERS_SIZE || (transport & WHOLE_MESSAGE) != WHOLE_MESSAGE ||
	    NV_FIELD(message, 23, 0) != NVIDIA_MESSAGE) {
		nv_complain(fsp->gpu, "the FSP's packet has the headers %#x and %#x", transport,
			    message);
		return INVALID_DATA;
	}
	return message >> 24 == TYPE_COT ? take_chain(fsp, size - HEADERS_SIZE) : NOT_SUPPORTED;
}

static void answer(struct nv_fsp *fsp)
{
	const enum nv_outcome outcome = nv_reach(fsp->gpu, NV_STAGE_FSP);
	const uint32_t message = nv_get32(fsp->memory, 4);
	uint32_t reply[] = { WHOLE_MESSAGE, TYPE_RESPONSE << 24 | NVIDIA_MESSAGE, 0, message >> 24,
			     INVALID_DATA };

	fsp->state = outcome == NV_STOPS ? STUCK : IDLE;
	if (outcome == NV_STOPS)
		return;
	if (outcome == NV_GOES_ON)
		reply[RESPONSE_ERROR_AT / 4] = obey(fsp, nv_get32(fsp->memory, 0), message);
	nv_trace(fsp->gpu, "fsp   message %#x: %#x", message >> 24, reply[RESPONSE_ERROR_AT / 4]);
	memcpy(fsp->memory, reply, sizeof(reply));
	fsp->tail = fsp->head;
	fsp->reply_head = 0;
	fsp->reply_tail = sizeof(reply) - sizeof(uint32_t);
	fsp->result_unread = true;
}

/* The FMC finds its arguments' address in the mailboxes, and clears them when it is done. */
static void start_fmc(struct nv_fsp *fsp)
{
	struct nv_falcon *falcon = fsp->gpu->gsp_falcon;

	falcon->mailboxes[0] = fsp->chain.arguments;
	falcon->mailboxes[1] = fsp->chain.arguments >> 32;
	falcon->core.locked_down = falcon->core.riscv_active = true;
	fsp->has_started_fmc = true;
	fsp->state = IN_FMC;
}

static struct nv_place place_of(uint32_t target, uint64_t address)
{
	static const enum nv_target targets[] = { NV_VRAM, NV_COHERENT, NV_NONCOHERENT };

	return (struct nv_place){ target < SIM_COUNT(targets) ? targets[target] : NV_INVALID_TARGET,
				  address };
}

static bool load_gsp(struct nv_fsp *fsp)
{
	struct nv_gpu *gpu = fsp->gpu;
	struct fmc_arguments arguments;

	if (!nv_boot_read(gpu, nv_system(fsp->chain.arguments), &arguments, sizeof(arguments)))
		return false;
	if (!arguments.boots_rm || arguments.meta_size != 256)
		return nv_refuse(gpu, "GSP_FMC_BOOT_PARAMS lacks bIsGspRmBoot or gspRmDescSize");
	if (!nv_wpr2_fill(gpu, place_of(arguments.meta_target, arguments.meta), frts_of(fsp)))
		return false;
	nv_gsp_start(gpu->gsp, place_of(arguments.libos_target, arguments.libos));
	return true;
}

static void finish_fmc(struct nv_fsp *fsp)
{
	const enum nv_outcome outcome = nv_reach(fsp->gpu, NV_STAGE_FMC);
	struct nv_falcon *falcon = fsp->gpu->gsp_falcon;
	bool loaded;

	fsp->state = outcome == NV_STOPS ? STUCK : IDLE;
	if (outcome == NV_STOPS)
		return;
	loaded = outcome == NV_GOES_ON && load_gsp(fsp);
	falcon->mailboxes[0] = loaded ? 0 : FMC_ERROR;
	falcon->mailboxes[1] = 0;
	falcon->core.locked_down = !loaded;
	falcon->core.riscv_active = loaded;
}

void nv_fsp_run(struct nv_fsp *fsp)
{
	static void (*const steps[STUCK + 1])(struct nv_fsp *fsp) = {
		[THINKING] = answer,
		[STARTING_FMC] = start_fmc,
		[IN_FMC] = finish_fmc,
	};

	if (!steps[fsp->state] || sim_now_ns() < fsp->due_ns || !sim_is_bus_master(fsp->gpu->card))
		return;
	steps[fsp->state](fsp);
	fsp->due_ns = sim_now_ns() + FMC_NS;
}

static uint8_t *next_word(struct nv_fsp *fsp, uint32_t increment)
{
	const uint32_t address = fsp->control & EMEMC_ADDRESS;

	if (address >= CHANNEL_SIZE)
		nv_complain(fsp->gpu,
			    "access to the FSP's memory at %#x, past the driver's channel",
			    address);
	if (fsp->control & increment)
		fsp->control = (fsp->control & ~EMEMC_ADDRESS) | ((address + 4) & EMEMC_ADDRESS);
	return fsp->memory + address % CHANNEL_SIZE;
}

static uint32_t read_memory(const struct nv_access *access)
{
	struct nv_fsp *fsp = access->unit;
	const uint8_t *word = next_word(fsp, EMEMC_AINCR);

	if (word == fsp->memory + RESPONSE_ERROR_AT)
		fsp->result_unread = false;
	return nv_get32(word, 0);
}

static void write_memory(const struct nv_access *access)
{
	nv_put32(next_word(access->unit, EMEMC_AINCW), 0, access->value);
}

/* The tail names the packet's last word, and it is the head's write that sends it. */
static void write_head(const struct nv_access *access)
{
	struct nv_fsp *fsp = access->unit;

	if (fsp->state != IDLE || fsp->reply_head != fsp->reply_tail) {
		nv_complain(access->gpu,
			    "a packet was sent to the FSP before the last was done with");
	} else if (access->value || !fsp->tail) {
		nv_complain(access->gpu, "the FSP's head must be written as 0, after its tail");
	} else {
		fsp->state = THINKING;
		fsp->due_ns = sim_now_ns() + ANSWER_NS;
	}
}

static void write_reply_pointer(const struct nv_access *access)
{
	struct nv_fsp *fsp = access->unit;

	*access->reg->words = access->value;
	if (fsp->result_unread)
		nv_shortcut(access->gpu, "the FSP's answer was dropped unread");
	fsp->result_unread = false;
}

void nv_fsp_gh100(struct nv_gpu *gpu)
{
	struct nv_fsp *fsp = nv_unit_alloc(gpu, sizeof(*fsp));
	const uint32_t pointer = CHANNEL_SIZE - 4;
	const struct nv_register registers[] = {
		{ "NV_PFSP_EMEMC", 0x8f2ac0, .writable = EMEMC_ADDRESS | EMEMC_AINCW | EMEMC_AINCR,
		  .words = &fsp->control },
		{ "NV_PFSP_EMEMD", 0x8f2ac4, .writable = UINT32_MAX, .read = read_memory,
		  .write = write_memory },
		{ "NV_PFSP_QUEUE_HEAD", 0x8f2c00, .writable = pointer, .words = &fsp->head,
		  .write = write_head },
		{ "NV_PFSP_QUEUE_TAIL", 0x8f2c04, .writable = pointer, .words = &fsp->tail },
		{ "NV_PFSP_MSGQ_HEAD", 0x8f2c80, .writable = pointer, .words = &fsp->reply_head,
		  .write = write_reply_pointer },
		{ "NV_PFSP_MSGQ_TAIL", 0x8f2c84, .writable = pointer, .words = &fsp->reply_tail,
		  .write = write_reply_pointer },
		{ "NV_PFSP_FALCON_COMMON_SCRATCH_GROUP_2_AND_3", 0x8f0320, 8, .value = 0 },
	};

	gpu->fsp = fsp;
	fsp->gpu = gpu;
	for (size_t i = 0; i < SIM_COUNT(registers); i++) {
		struct nv_register reg = registers[i];

		reg.unit = fsp;
		reg.drivers_own = true;
		nv_map_register(gpu, &reg);
	}
}

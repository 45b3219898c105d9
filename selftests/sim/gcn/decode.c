// SPDX-License-Identifier: MIT
/* Bytes to instructions, through LLVM's own disassembler. Each is decoded once in a process. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gcn/instruction.h"

/* The syntax differs between releases, so this is pinned. */
#define LIBRARY	    "libLLVM.so.22.1"
#define BUCKET_BITS 12

static const char *const processors[] = {
	[GCN_GFX942] = "gfx942",
	[GCN_GFX950] = "gfx950",
	[GCN_GFX11] = "gfx1150", /* gfx1100's instructions, and the scalar floating-point ones */
	[GCN_GFX12] = "gfx1201",
};

static const struct {
	const char *prefix;
	size_t counter;
} counters[] = {
	{ "s_load", offsetof(struct gcn_counts, smem) },
	{ "s_branch", offsetof(struct gcn_counts, branches) },
	{ "s_cbranch", offsetof(struct gcn_counts, branches) },
	{ "s_", offsetof(struct gcn_counts, salu) },
	{ "v_", offsetof(struct gcn_counts, valu) },
	{ "ds_", offsetof(struct gcn_counts, lds) },
	{ "", offsetof(struct gcn_counts, vmem) },
};

struct entry {
	struct entry *next;
	bool wave32;
	struct instruction instruction;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *buckets[1 << BUCKET_BITS];
static void *llvm, *contexts[COUNT(processors)][2];

/* llvm-c/Disassembler.h */
typedef void *create_fn(const char *triple, const char *processor, const char *features,
			void *information, int tag, void *operand_lookup, void *symbol_lookup);
typedef size_t disassemble_fn(void *context, const uint8_t *bytes, uint64_t size, uint64_t pc,
			      char *text, size_t room);

static void *need(void *thing)
{
	if (!thing) {
		fprintf(stderr, "sim: cannot run AMD code (install libllvm22): %s\n",
			dlerror() ?: "out of memory");
		abort();
	}
	return thing;
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void load_llvm(void)
{
	static const char *const parts[] = {
		"LLVMInitializeAMDGPUTargetInfo",
		"LLVMInitializeAMDGPUTargetMC",
		"LLVMInitializeAMDGPUDisassembler",
	};

	llvm = need(dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL));
	for (size_t i = 0; i < COUNT(parts); i++)
		((void (*)(void))need(dlsym(llvm, parts[i])))();
}

static size_t disassemble(enum gcn_isa isa, bool wave32, const uint8_t *bytes, char *text)
{
	const char *features = isa < GCN_GFX11 ? "" :
			       wave32	       ? "+real-true16,+wavefrontsize32" :
						 "+real-true16,+wavefrontsize64";

	if (!llvm)
		load_llvm();
	if (!contexts[isa][wave32])
		contexts[isa][wave32] = need((
			(create_fn *)need(dlsym(llvm, "LLVMCreateDisasmCPUFeatures")))(
			"amdgcn-amd-amdhsa", processors[isa], features, NULL, 0, NULL, NULL));
	return ((disassemble_fn *)need(dlsym(llvm, "LLVMDisasmInstruction")))(
		contexts[isa][wave32], bytes, INSTRUCTION_BYTES, 0, text, TEXT_MAX);
}

static bool bind(struct instruction *in, char *text)
{
	char *operands = gcn_parse_name(in, text);
	size_t i = 0;

	while (strncmp(in->name, counters[i].prefix, strlen(counters[i].prefix)))
		i++;
	in->counter = counters[i].counter;
	return gcn_bind_control(in) ||
	       (gcn_parse_operands(in, operands) && (gcn_bind_memory(in) || gcn_bind_lanes(in) ||
						     gcn_bind_scalar(in) || gcn_bind_vector(in)));
}

static void decode(struct instruction *in, bool wave32, const uint8_t *bytes)
{
	char text[TEXT_MAX] = "", *second;

	memcpy(in->words, bytes, INSTRUCTION_BYTES);
	in->size = disassemble(in->isa, wave32, bytes, text);
	if (!in->size)
		return;
	snprintf(in->text, sizeof(in->text), "%s", text + strspn(text, " \t"));
	second = strstr(text, " :: ");
	if (second) {
		*second = '\0';
		in->dual = need(calloc(1, sizeof(*in->dual)));
		in->dual->isa = in->isa;
	}
	if (!bind(in, text) || (second && !bind(in->dual, second + strlen(" :: "))))
		in->execute = NULL;
	else if (second && in->dual->vgprs > in->vgprs)
		in->vgprs = in->dual->vgprs;
}

static bool matches(const struct entry *entry, enum gcn_isa isa, bool wave32, const uint8_t *bytes)
{
	const struct instruction *in = &entry->instruction;

	return in->isa == isa && entry->wave32 == wave32 &&
	       !memcmp(in->words, bytes, in->size ?: INSTRUCTION_BYTES);
}

const struct instruction *gcn_decode(enum gcn_isa isa, bool wave32, const uint8_t *bytes)
{
	struct entry **bucket, *entry;
	uint32_t first;

	memcpy(&first, bytes, sizeof(first));
	bucket = &buckets[first * 0x9e3779b1u >> (32 - BUCKET_BITS)];
	take_lock();
	for (entry = *bucket; entry && !matches(entry, isa, wave32, bytes);)
		entry = entry->next;
	if (!entry) {
		entry = need(calloc(1, sizeof(*entry)));
		entry->wave32 = wave32;
		entry->instruction.isa = isa;
		decode(&entry->instruction, wave32, bytes);
		entry->next = *bucket;
		*bucket = entry;
	}
	drop_lock();
	return &entry->instruction;
}

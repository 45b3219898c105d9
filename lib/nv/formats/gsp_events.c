// SPDX-License-Identifier: MIT
/* From NVIDIA's g_rpc-structures.h, ctrl2080nvd.h and rmgspseq.h. */
#include "nv/formats/gsp_events.h"

#include <stdio.h>

#include "core/bytes.h"
#include "core/error.h"
#include "core/util.h"

#define SAVED_REGISTERS 8

/* rpc_os_error_log_v17_00, up to what is used */
struct error_log {
	uint32_t xid, runlist, channel;
	char text[256];
};

/* NV2080CtrlNocatJournalInsertRecord, likewise */
struct journal_record {
	uint32_t flags;
	uint64_t timestamp;
	uint8_t type;
	uint32_t bugcheck;
	char source[65];
	uint32_t subsystem;
	uint64_t code;
	char engine[65];
};

/* rpc_rc_triggered_v17_02, likewise */
struct recovery {
	uint32_t engine_type, channel, function, level, xid, scope;
	uint16_t partition;
	uint32_t address_low, address_high, mmu_fault_type;
};

/* rpc_run_cpu_sequencer_v17_00. The steps follow. */
struct sequence_header {
	uint32_t capacity_words, words;
	uint32_t saved[SAVED_REGISTERS];
};

_Static_assert(offsetof(struct journal_record, engine) == 104, "faultingEngine");
_Static_assert(offsetof(struct recovery, address_low) == 28, "mmuFaultAddrLo");

static bool take(const struct gsp_record *record, uint32_t function, void *to, size_t bytes)
{
	if (record->function != function || record->bytes < bytes)
		return false;
	memcpy(to, record->body, bytes);
	return true;
}

static const char *printable(char *text, size_t size)
{
	size_t length = strnlen(text, size - 1);

	for (size_t i = 0; i < length; i++)
		if (text[i] < ' ' || text[i] > '~')
			text[i] = ' ';
	while (length && text[length - 1] == ' ')
		length--;
	text[length] = '\0';
	return text;
}

bool gsp_event_describe(const struct gsp_record *record, char text[GSP_EVENT_TEXT_BYTES])
{
	struct journal_record journal;
	struct error_log log;

	if (take(record, GSP_EVENT_OS_ERROR_LOG, &log, sizeof(log))) {
		snprintf(text, GSP_EVENT_TEXT_BYTES, "Xid %u: %s", log.xid,
			 printable(log.text, sizeof(log.text)));
		return true;
	}
	if (take(record, GSP_EVENT_POST_NOCAT_RECORD, &journal, sizeof(journal))) {
		snprintf(text, GSP_EVENT_TEXT_BYTES,
			 "journal record of type %u from '%s', engine '%s', code %#llx",
			 journal.type, printable(journal.source, sizeof(journal.source)),
			 printable(journal.engine, sizeof(journal.engine)),
			 (unsigned long long)journal.code);
		return true;
	}
	return false;
}

bool gsp_event_fault(const struct gsp_record *record, struct gsp_fault *fault)
{
	struct recovery recovery;

	if (!take(record, GSP_EVENT_RC_TRIGGERED, &recovery, sizeof(recovery)))
		return false;
	*fault = (struct gsp_fault){
		.channel = recovery.channel,
		.xid = recovery.xid,
		.address = (uint64_t)recovery.address_high << 32 | recovery.address_low,
		.mmu_fault_type = recovery.mmu_fault_type,
	};
	return true;
}

/*
 * A letter for each operand: an offset, a mask, a value, a time, or one that nothing reads (a
 * poll's error code, and the slot of a stored register, which never goes back to the GSP).
 */
static const char *const operands[GSP_OP_COUNT] = {
	[GSP_OP_WRITE] = "ov",	   [GSP_OP_MODIFY] = "omv",
	[GSP_OP_POLL] = "omvt-",   [GSP_OP_DELAY] = "t",
	[GSP_OP_STORE] = "o-",	   [GSP_OP_CORE_RESET] = "",
	[GSP_OP_CORE_START] = "",  [GSP_OP_CORE_WAIT_FOR_HALT] = "",
	[GSP_OP_CORE_RESUME] = "",
};

static uint32_t operand(const uint8_t *step, char letter)
{
	const char *letters = operands[load_le32(step)];
	const char *found = strchr(letters, letter);

	return found ? load_le32(step + 4 * (1 + found - letters)) : 0;
}

bool gsp_sequence_next(struct gsp_sequence *sequence, struct gsp_step *step)
{
	const uint8_t *at = sequence->next;
	size_t bytes;

	if (at == sequence->end || load_le32(at) >= GSP_OP_COUNT)
		return false;
	bytes = 4 * (1 + strlen(operands[load_le32(at)]));
	if (bytes > (size_t)(sequence->end - at))
		return false;
	*step = (struct gsp_step){ load_le32(at), operand(at, 'o'), operand(at, 'm'),
				   operand(at, 'v'), operand(at, 't') };
	sequence->next += bytes;
	return true;
}

int gsp_sequence_open(const struct gsp_record *record, uint64_t register_bytes,
		      struct gsp_sequence *sequence)
{
	struct sequence_header header;
	struct gsp_sequence trial;
	struct gsp_step step;

	if (!take(record, GSP_EVENT_RUN_CPU_SEQUENCER, &header, sizeof(header)) ||
	    header.words >= header.capacity_words ||
	    header.words > (record->bytes - sizeof(header)) / 4)
		return error_set(-EPROTO, "the GSP's sequence is longer than its record");
	sequence->next = record->body + sizeof(header);
	sequence->end = sequence->next + (size_t)header.words * 4;

	trial = *sequence;
	while (gsp_sequence_next(&trial, &step))
		if (step.offset % 4 || !range_fits(step.offset, 4, register_bytes))
			return error_set(-EPROTO,
					 "the GSP's sequence names %#x, which is no register",
					 step.offset);
	if (trial.next != trial.end)
		return error_set(-EPROTO, "the GSP's sequence has an unknown or unfinished step %u",
				 load_le32(trial.next));
	return 0;
}

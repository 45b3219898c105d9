// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include <lzma.h>
#include <zstd.h>

#include "core/bare/unpack.h"
#include "core/error.h"
#include "core/util.h"

#define FIRST_ROOM KIB(256)
/* Enough for the dictionary of `xz -9`. */
#define XZ_MEMORY_MAX MIB(128)

/* Writes on from out->pos. Returns 0 at the end of the data, or -EAGAIN for more room. */
typedef int step_fn(void *decoder, ZSTD_outBuffer *out);

static int run(step_fn *step, void *decoder, size_t limit, void **data, size_t *bytes)
{
	ZSTD_outBuffer out = { 0 };
	int err = -EAGAIN;

	while (err == -EAGAIN && out.pos <= limit) {
		size_t room = MIN(MAX(out.size * 2, FIRST_ROOM), limit + 1);
		void *grown = realloc(out.dst, room);

		if (!grown) {
			err = error_no_memory();
			break;
		}
		out.dst = grown;
		out.size = room;
		err = step(decoder, &out);
	}
	if (out.pos > limit)
		err = error_set(-EFBIG, "it expands to more than %zu bytes", limit);
	if (err) {
		free(out.dst);
		return err;
	}
	*data = out.dst;
	*bytes = out.pos;
	return 0;
}

struct zstd_decoder {
	ZSTD_DCtx *context;
	ZSTD_inBuffer in;
};

static int step_zstd(void *state, ZSTD_outBuffer *out)
{
	struct zstd_decoder *decoder = state;

	for (;;) {
		size_t wanted = ZSTD_decompressStream(decoder->context, out, &decoder->in);
		bool is_drained = decoder->in.pos == decoder->in.size;

		if (ZSTD_isError(wanted))
			return error_set(-ENOEXEC, "corrupt zstd data: %s",
					 ZSTD_getErrorName(wanted));
		if (is_drained && !wanted)
			return 0;
		if (out->pos == out->size)
			return -EAGAIN;
		if (is_drained)
			return error_set(-ENOEXEC, "the zstd data is cut short");
	}
}

int unpack_zstd(const void *stored, size_t stored_bytes, size_t limit, void **data, size_t *bytes)
{
	struct zstd_decoder decoder = { ZSTD_createDCtx(), { stored, stored_bytes, 0 } };
	int err =
		decoder.context ? run(step_zstd, &decoder, limit, data, bytes) : error_no_memory();

	ZSTD_freeDCtx(decoder.context);
	return err;
}

static int step_xz(void *state, ZSTD_outBuffer *out)
{
	lzma_stream *stream = state;
	lzma_ret result;

	stream->next_out = (uint8_t *)out->dst + out->pos;
	stream->avail_out = out->size - out->pos;
	do {
		result = lzma_code(stream, LZMA_FINISH);
	} while (result == LZMA_OK && stream->avail_out);
	out->pos = out->size - stream->avail_out;

	switch (result) {
	case LZMA_STREAM_END:
		return 0;
	case LZMA_OK:
		return -EAGAIN;
	case LZMA_MEM_ERROR:
		return error_no_memory();
	case LZMA_BUF_ERROR:
		return error_set(-ENOEXEC, "the xz data is cut short");
	default:
		return error_set(-ENOEXEC, "corrupt xz data (liblzma's error %d)", result);
	}
}

int unpack_xz(const void *stored, size_t stored_bytes, size_t limit, void **data, size_t *bytes)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	int err;

	if (lzma_stream_decoder(&stream, XZ_MEMORY_MAX, LZMA_CONCATENATED) != LZMA_OK)
		return error_no_memory();
	stream.next_in = stored;
	stream.avail_in = stored_bytes;
	err = run(step_xz, &stream, limit, data, bytes);
	lzma_end(&stream);
	return err;
}

// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "core/buffer.h"
#include "core/sized.h"
#include "core/texture.h"
#include "core/util.h"

#define TEXTURE_FLAGS                                                         \
	(RIG_TEXTURE_NORMALIZED_COORDINATES | RIG_TEXTURE_NORMALIZED_VALUES | \
	 RIG_TEXTURE_INTERPOLATE)

static const struct texel {
	uint8_t bytes;
	bool is_float;
} texels[] = {
	[RIG_TEXEL_F32] = { 4, true },	[RIG_TEXEL_F16] = { 2, true },
	[RIG_TEXEL_U8] = { 1, false },	[RIG_TEXEL_U16] = { 2, false },
	[RIG_TEXEL_U32] = { 4, false }, [RIG_TEXEL_I8] = { 1, false },
	[RIG_TEXEL_I16] = { 2, false }, [RIG_TEXEL_I32] = { 4, false },
};

static int check_sampling(const struct rig_texture_options *options)
{
	bool is_normalized = options->flags & RIG_TEXTURE_NORMALIZED_VALUES;
	const struct texel *texel;

	if ((size_t)options->texel >= ARRAY_SIZE(texels))
		return error_set(-EINVAL, "unknown kind of texel, %u", options->texel);
	if (options->channels != 1 && options->channels != 2 && options->channels != 4)
		return error_set(-EINVAL, "a texel has 1, 2 or 4 channels, not %u",
				 options->channels);
	if ((unsigned int)options->edge > RIG_EDGE_MIRROR)
		return error_set(-EINVAL, "unknown kind of edge, %u", options->edge);
	if (options->flags & ~TEXTURE_FLAGS)
		return error_set(-EINVAL, "unknown texture flags %#x", options->flags);

	texel = &texels[options->texel];
	if (!options->height &&
	    (options->pitch || options->edge || (options->flags & ~RIG_TEXTURE_NORMALIZED_VALUES)))
		return error_set(-EINVAL,
				 "linear memory has no pitch, edge or sampling; give a height");
	if (options->edge >= RIG_EDGE_WRAP &&
	    !(options->flags & RIG_TEXTURE_NORMALIZED_COORDINATES))
		return error_set(-EINVAL,
				 "a repeating edge needs RIG_TEXTURE_NORMALIZED_COORDINATES");
	if (is_normalized && (texel->is_float || texel->bytes > 2))
		return error_set(-EINVAL,
				 "RIG_TEXTURE_NORMALIZED_VALUES needs 8- or 16-bit integers");
	if ((options->flags & RIG_TEXTURE_INTERPOLATE) && !texel->is_float && !is_normalized)
		return error_set(-EINVAL,
				 "RIG_TEXTURE_INTERPOLATE needs texels that read as floats");
	return 0;
}

static int check_layout(const struct rig_buffer *buffer, const struct rig_texture_options *options,
			size_t *bytes)
{
	const struct rig_device_info *info = &buffer->device->info;
	size_t texel_bytes = texels[options->texel].bytes * options->channels;
	size_t row;

	if (!options->width)
		return error_set(-EINVAL, "a texture cannot have width 0");
	if (__builtin_mul_overflow(options->width, texel_bytes, &row) ||
	    __builtin_mul_overflow(options->pitch, options->height, bytes))
		return error_set(-ERANGE, "the texture is larger than any buffer");
	if (!options->height)
		*bytes = row;
	else if (options->pitch < row || options->pitch % info->texture_pitch_alignment)
		return error_set(-EINVAL,
				 "the pitch, %zu, must be at least %zu and a multiple of %u",
				 options->pitch, row, info->texture_pitch_alignment);
	if ((buffer->address + options->offset) % info->texture_alignment)
		return error_set(-EINVAL, "a texture's address must be a multiple of %u",
				 info->texture_alignment);
	return buffer_check_range(buffer, options->offset, *bytes, "the texture");
}

int rig_texture_create(struct rig_buffer *buffer, const struct rig_texture_options *options,
		       struct rig_texture **texture)
{
	struct rig_texture_options checked;
	struct rig_texture *created;
	struct rig_device *device;
	size_t bytes;
	int err;

	REQUIRE(buffer);
	REQUIRE(options);
	REQUIRE(texture);
	device = buffer->device;
	err = device_require(device, RIG_FEATURE_TEXTURES, "textures");
	if (!err)
		err = sized_read(&checked, sizeof(checked), options, "rig_texture_options");
	if (!err)
		err = check_sampling(&checked) ?: check_layout(buffer, &checked, &bytes);
	if (err)
		return err;

	created = calloc(1, sizeof(*created));
	if (!created)
		return error_no_memory();
	created->device = device;
	err = device->ops->texture_create(created, buffer->address + checked.offset, bytes,
					  &checked);
	if (err) {
		free(created);
		return device_result(device, err);
	}
	roster_add(&device->textures, &created->entry);
	*texture = created;
	return 0;
}

void texture_destroy(void *object)
{
	struct rig_texture *texture = object;

	uses_end(&texture->uses);
	texture->device->ops->texture_free(texture);
	free(texture);
}

void rig_texture_free(struct rig_texture *texture)
{
	if (!texture || texture->device->is_inherited)
		return;
	device_quiesce(texture->device);
	roster_remove(&texture->device->textures, &texture->entry);
	texture_destroy(texture);
}

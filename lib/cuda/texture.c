// SPDX-License-Identifier: MIT
/* Texture objects over linear and pitched memory. */
#include <string.h>

#include "cuda/internal.h"

static const unsigned int formats[] = {
	[RIG_TEXEL_F32] = CU_AD_FORMAT_FLOAT,
	[RIG_TEXEL_F16] = CU_AD_FORMAT_HALF,
	[RIG_TEXEL_U8] = CU_AD_FORMAT_UNSIGNED_INT8,
	[RIG_TEXEL_U16] = CU_AD_FORMAT_UNSIGNED_INT16,
	[RIG_TEXEL_U32] = CU_AD_FORMAT_UNSIGNED_INT32,
	[RIG_TEXEL_I8] = CU_AD_FORMAT_SIGNED_INT8,
	[RIG_TEXEL_I16] = CU_AD_FORMAT_SIGNED_INT16,
	[RIG_TEXEL_I32] = CU_AD_FORMAT_SIGNED_INT32,
};

static const unsigned int address_modes[] = {
	[RIG_EDGE_CLAMP] = CU_TR_ADDRESS_MODE_CLAMP,
	[RIG_EDGE_ZERO] = CU_TR_ADDRESS_MODE_BORDER,
	[RIG_EDGE_WRAP] = CU_TR_ADDRESS_MODE_WRAP,
	[RIG_EDGE_MIRROR] = CU_TR_ADDRESS_MODE_MIRROR,
};

static struct cu_texture_desc describe_sampling(const struct rig_texture_options *options)
{
	bool is_float = options->texel == RIG_TEXEL_F32 || options->texel == RIG_TEXEL_F16;
	unsigned int mode = address_modes[options->edge];
	struct cu_texture_desc sampling = {
		.address_mode = { mode, mode, mode },
		.filter_mode = CU_TR_FILTER_MODE_POINT,
	};

	if (options->flags & RIG_TEXTURE_INTERPOLATE)
		sampling.filter_mode = CU_TR_FILTER_MODE_LINEAR;
	if (options->flags & RIG_TEXTURE_NORMALIZED_COORDINATES)
		sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
	if (!is_float && !(options->flags & RIG_TEXTURE_NORMALIZED_VALUES))
		sampling.flags |= CU_TRSF_READ_AS_INTEGER;
	return sampling;
}

int cuda_texture_create(struct rig_texture *texture, uint64_t address, size_t bytes,
			const struct rig_texture_options *options)
{
	struct cu_texture_desc sampling = describe_sampling(options);
	struct cu_resource_desc resource;
	cu_texture handle;
	int err;

	/* The driver wants the rest of the union zero, which an initialiser does not promise. */
	memset(&resource, 0, sizeof(resource));
	resource.type = options->height ? CU_RESOURCE_TYPE_PITCH2D : CU_RESOURCE_TYPE_LINEAR;
	resource.address = address;
	resource.format = formats[options->texel];
	resource.channels = options->channels;
	resource.bytes_or_width = options->height ? options->width : bytes;
	resource.height = options->height;
	resource.pitch = options->pitch;

	err = IN_CONTEXT(texture->device,
			 CU(cuTexObjectCreate, &handle, &resource, &sampling, NULL));
	if (err == -EINVAL)
		error_append(
			"; a texture of %zu x %zu may be beyond the device's texture_* properties",
			options->width, options->height);
	if (!err)
		texture->handle = handle;
	return err;
}

void cuda_texture_free(struct rig_texture *texture)
{
	struct cuda_caller caller;

	if (!cuda_enter_to_free(texture->device, &caller))
		return;
	cuda.cuTexObjectDestroy(texture->handle);
	cuda_leave(caller);
}

/* SPDX-License-Identifier: MIT */
/* Makes a C++ compiler read the core of the Metal Shading Language. */
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

struct uint3 {
	uint x, y, z;
};

template <class T, class From> T as_type(From from)
{
	static_assert(sizeof(T) == sizeof(From), "as_type needs types of one size");
	return __builtin_bit_cast(T, from);
}

template <class T> constexpr bool sim_is_const = false;
template <class T> constexpr bool sim_is_const<const T> = true;

template <class T> struct sim_argument {
	using element = T;
	static T &get(void *place)
	{
		return *(T *)place;
	}
};

template <class T> struct sim_argument<T &> : sim_argument<T> {
};

template <class T> struct sim_argument<T *> {
	using element = T;
	static T *get(void *place)
	{
		return (T *)place;
	}
};

#define SIM_FACTS(argument) \
	sizeof(argument::element), alignof(argument::element), sim_is_const<argument::element>

extern "C" void sim_metal_barrier(void);

#define __METAL_VERSION__ 300
#define kernel
#define vertex
#define device
#define constant const
/* A threadgroup runs on one of the host's threads. */
#define threadgroup static __thread

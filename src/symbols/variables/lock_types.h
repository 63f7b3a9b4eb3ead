/** @file Tells from a type's name whether it is a lock, or a library's box around other data. */
#pragma once
#include "base/memory.h"

enum hw_type_role {
	HW_TYPE_PLAIN,
	HW_TYPE_LOCK,	 ///< Its insides are no business of the user's.
	HW_TYPE_WRAPPER, ///< `std::array`, Rust's `Mutex<T>`: no one writes its members' names.
};

struct hw_known_type {
	enum hw_type_role role;
	uint32_t size;	     ///< For a lock that programs only declare; else 0.
	int32_t tuple_index; ///< For the holder of one element of a `std::tuple`; else -1.
};

/** For a class's qualified name, or a typedef's plain one. */
struct hw_known_type hw_know_type(const char *name);

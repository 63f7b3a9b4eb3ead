/** @file The files of page/, which embed.cmake compiles in. */
#pragma once

struct hw_asset {
	const char *name, *text; ///< A NULL name ends the list.
};

extern const struct hw_asset hw_assets[];

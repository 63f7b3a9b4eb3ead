/** @file Files, by descriptor, and their status. Whatever fails here with false or -1 sets errno.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HW_STDOUT = 1, HW_STDERR = 2 };

enum hw_open_flag {
	HW_OPEN_READ = 1,
	HW_OPEN_WRITE = 2,
	HW_OPEN_APPEND = 4,
	HW_OPEN_CREATE = 8,   ///< If it is not there. Only its owner can then use it.
	HW_OPEN_NEW = 16,     ///< As HW_OPEN_CREATE, but fails with EEXIST if it is there.
	HW_OPEN_NO_LINK = 32, ///< Fails if it is a symbolic link.
	HW_OPEN_WAIT = 64,    ///< Without this, a named pipe or a device never makes us wait.
};

struct hw_file_status {
	enum { HW_FILE_OTHER, HW_FILE_REGULAR, HW_FILE_FOLDER, HW_FILE_LINK } kind;
	uint32_t owner;
	bool is_removed;	    ///< It is open, but no path leads to it any more.
	uint64_t size, modified_ns; ///< The date counts from 1970.
	uint64_t device, inode;	    ///< Together they tell it from every other file.
};

/** `flags` is bits of hw_open_flag. No program that we start inherits these descriptors. */
int hw_file_open(const char *path, unsigned flags);
/** Replaces the XXXXXX that ends `path` so that it names a new file, which is its owner's alone. */
int hw_file_open_unique(char *path);
/** A private file with no path, which is gone once closed. `label` shows in debugging tools. */
int hw_file_open_unnamed(const char *label);
int hw_file_duplicate(int fd);
/** Makes `standard`, such as HW_STDOUT, another descriptor for the file of `fd`. */
bool hw_file_redirect(int standard, int fd);
bool hw_file_close(int fd);
/** Closes a descriptor unless it is negative, keeping errno. */
void hw_closep(int *fd);

/** Returns the bytes read, fewer than `size` only at the end of the file; or -1. */
int64_t hw_file_read_at(int fd, void *ret, size_t size, uint64_t offset);
/** Goes on after a signal or a partial write. Returns 0 or an errno. */
int hw_write_all(int fd, const void *bytes, size_t size);
/** Where the last write ended, or -1. */
int64_t hw_file_position(int fd);
bool hw_file_truncate(int fd);
/** Returns once what was written is on the disk. */
bool hw_file_sync(int fd);

bool hw_file_status(int fd, struct hw_file_status *ret);
/** Follows a symbolic link. */
bool hw_file_status_at(const char *path, struct hw_file_status *ret);
/** Describes a symbolic link itself. */
bool hw_link_status_at(const char *path, struct hw_file_status *ret);

/** Leaves only its owner able to read and write it. */
bool hw_file_make_private(int fd);
/** Takes an advisory lock until `fd` is closed. Fails with EAGAIN if another descriptor has it. */
bool hw_file_lock(int fd);
bool hw_file_is_locked(int fd);

/** False if either path leads nowhere. */
bool hw_is_same_file(const char *a, const char *b);

#include "base/os/file.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PRIVATE = S_IRUSR | S_IWUSR };

int hw_file_open(const char *path, unsigned flags)
{
	int access = !(flags & HW_OPEN_WRITE) ? O_RDONLY : flags & HW_OPEN_READ ? O_RDWR : O_WRONLY;
	return open(path,
		    access | O_CLOEXEC | O_NOCTTY | (flags & HW_OPEN_APPEND ? O_APPEND : 0) |
			    (flags & HW_OPEN_CREATE ? O_CREAT : 0) |
			    (flags & HW_OPEN_NEW ? O_CREAT | O_EXCL : 0) |
			    (flags & HW_OPEN_NO_LINK ? O_NOFOLLOW : 0) |
			    (flags & HW_OPEN_WAIT ? 0 : O_NONBLOCK),
		    PRIVATE);
}

int hw_file_open_unique(char *path)
{
	return mkostemp(path, O_CLOEXEC);
}

int hw_file_open_unnamed(const char *label)
{
	int fd = memfd_create(label, MFD_CLOEXEC);
	if (fd >= 0 && !hw_file_make_private(fd))
		hw_closep(&fd);
	return fd;
}

int hw_file_duplicate(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

bool hw_file_redirect(int standard, int fd)
{
	return dup2(fd, standard) >= 0;
}

bool hw_file_close(int fd)
{
	return close(fd) == 0;
}

void hw_closep(int *fd)
{
	int saved_errno = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved_errno;
}

int64_t hw_file_read_at(int fd, void *ret, size_t size, uint64_t offset)
{
	size_t done = 0;
	for (ssize_t step = 1; step && done < size; done += (size_t)step) {
		step = TEMP_FAILURE_RETRY(
			pread(fd, (char *)ret + done, size - done, (off_t)(offset + done)));
		if (step < 0)
			return -1;
	}
	return (int64_t)done;
}

int hw_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t step = write(fd, (const char *)bytes + done, size - done);
		if (step >= 0)
			done += (size_t)step;
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

int64_t hw_file_position(int fd)
{
	return lseek(fd, 0, SEEK_CUR);
}

bool hw_file_truncate(int fd)
{
	return ftruncate(fd, 0) == 0;
}

bool hw_file_sync(int fd)
{
	return fsync(fd) == 0;
}

static bool status_at(int fd, const char *path, int flags, struct hw_file_status *ret)
{
	struct stat status;
	// Not libc's, whose dates a preloaded library such as faketime's may shift.
	if (syscall(SYS_newfstatat, fd, path ? path : "", &status, path ? flags : AT_EMPTY_PATH) <
	    0)
		return false;
	*ret = (struct hw_file_status){
		.kind = S_ISREG(status.st_mode)	  ? HW_FILE_REGULAR
			: S_ISDIR(status.st_mode) ? HW_FILE_FOLDER
			: S_ISLNK(status.st_mode) ? HW_FILE_LINK
						  : HW_FILE_OTHER,
		.owner = status.st_uid,
		.is_removed = !status.st_nlink,
		.size = (uint64_t)status.st_size,
		.modified_ns = (uint64_t)status.st_mtim.tv_sec * HW_SECOND +
			       (uint64_t)status.st_mtim.tv_nsec,
		.device = status.st_dev,
		.inode = status.st_ino,
	};
	return true;
}

bool hw_file_status(int fd, struct hw_file_status *ret)
{
	return status_at(fd, NULL, 0, ret);
}

bool hw_file_status_at(const char *path, struct hw_file_status *ret)
{
	return status_at(AT_FDCWD, path, 0, ret);
}

bool hw_link_status_at(const char *path, struct hw_file_status *ret)
{
	return status_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, ret);
}

bool hw_is_same_file(const char *a, const char *b)
{
	struct hw_file_status first, second;
	return hw_file_status_at(a, &first) && hw_file_status_at(b, &second) &&
	       first.device == second.device && first.inode == second.inode;
}

bool hw_file_make_private(int fd)
{
	return fchmod(fd, PRIVATE) == 0;
}

bool hw_file_lock(int fd)
{
	return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

bool hw_file_is_locked(int fd)
{
	struct flock lock = {.l_type = F_RDLCK};
	return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

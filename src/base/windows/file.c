#include "base/os/file.h"

#include "base/os/clock.h"
#include "base/os/process.h"
#include "base/windows/clock.h"
#include "base/windows/system.h"

#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, MOST_AT_ONCE = 1 << 24 };

HANDLE hw_file_handle(int fd)
{
	return fd < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(fd);
}

static int descriptor_for(HANDLE file)
{
	if (!hw_with_errno(file != INVALID_HANDLE_VALUE))
		return -1;
	int fd = _open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT);
	if (fd < 0)
		CloseHandle(file);
	return fd;
}

static HANDLE create(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
	wchar_t *wide = hw_path_to_wide(path);
	SECURITY_ATTRIBUTES *attributes =
		disposition == OPEN_EXISTING ? NULL : hw_private_attributes();
	// The path may come from a result, and name a pipe whose server could otherwise act as us.
	HANDLE file = CreateFileW(wide, access, SHARE_ALL, attributes, disposition,
				  flags | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);
	DWORD code = GetLastError();
	free(wide);
	SetLastError(code);
	return file;
}

int hw_file_open(const char *path, unsigned flags)
{
	struct hw_file_status status;
	if (flags & HW_OPEN_NO_LINK && hw_link_status_at(path, &status) &&
	    status.kind == HW_FILE_LINK) {
		errno = ELOOP;
		return -1;
	}
	DWORD writing = flags & HW_OPEN_APPEND ? FILE_GENERIC_WRITE & ~(DWORD)FILE_WRITE_DATA
					       : GENERIC_WRITE;
	DWORD access = !(flags & HW_OPEN_WRITE) ? GENERIC_READ
		       : flags & HW_OPEN_READ	? GENERIC_READ | writing
						: FILE_READ_ATTRIBUTES | writing;
	int fd = descriptor_for(create(path, access,
				       flags & HW_OPEN_NEW	? CREATE_NEW
				       : flags & HW_OPEN_CREATE ? OPEN_ALWAYS
								: OPEN_EXISTING,
				       0));
	if (fd < 0 && errno == EACCES) { // Windows says that of a folder too.
		bool is_folder = hw_file_status_at(path, &status) && status.kind == HW_FILE_FOLDER;
		errno = !is_folder ? EACCES : flags & HW_OPEN_NEW ? EEXIST : EISDIR;
	}
	return fd;
}

static int open_unique(char *path, DWORD flags)
{
	enum { TRIES = 100, DIGITS = 6 };
	static atomic_uint count;
	for (int tries = 1;; tries++) {
		uint64_t mixed = (hw_now_ns() + hw_own_pid() + count++) * 0x9e3779b97f4a7c15;
		snprintf(path + strlen(path) - DIGITS, DIGITS + 1, "%06x", (unsigned)(mixed >> 40));
		int fd = descriptor_for(
			create(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, flags));
		if (fd >= 0 || errno != EEXIST || tries == TRIES)
			return fd;
	}
}

int hw_file_open_unique(char *path)
{
	return open_unique(path, 0);
}

int hw_file_open_unnamed(const char *label)
{
	wchar_t wide[MAX_PATH + 2];
	if (!hw_with_errno(GetTempPathW(HW_COUNT(wide), wide)))
		return -1;
	HW_AUTO_FREE char *folder = hw_path_from_wide(wide);
	HW_AUTO_FREE char *path = hw_format("%shotwait-%s-XXXXXX", folder, label);
	return open_unique(path, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

int hw_file_duplicate(int fd)
{
	HANDLE copy, self = GetCurrentProcess();
	return descriptor_for(DuplicateHandle(self, hw_file_handle(fd), self, &copy, 0, FALSE,
					      DUPLICATE_SAME_ACCESS)
				      ? copy
				      : INVALID_HANDLE_VALUE);
}

bool hw_file_redirect(int standard, int fd)
{
	return _dup2(fd, standard) == 0;
}

bool hw_file_close(int fd)
{
	return _close(fd) == 0;
}

void hw_closep(int *fd)
{
	int saved_errno = errno;
	if (*fd >= 0)
		_close(*fd);
	*fd = -1;
	errno = saved_errno;
}

static OVERLAPPED at_offset(uint64_t offset)
{
	return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

int64_t hw_file_read_at(int fd, void *ret, size_t size, uint64_t offset)
{
	HANDLE file = hw_file_handle(fd);
	if (GetFileType(file) != FILE_TYPE_DISK) { // It would ignore the offset, and might wait.
		errno = ESPIPE;
		return -1;
	}
	// Unlike pread, ReadFile moves the place of the next write.
	int64_t position = hw_file_position(fd), done = 0;
	for (DWORD step = 1; step && (size_t)done < size; done += step) {
		OVERLAPPED where = at_offset(offset + (uint64_t)done);
		if (!hw_with_errno(ReadFile(file, (char *)ret + done,
					    (DWORD)HW_MIN(size - (size_t)done, MOST_AT_ONCE), &step,
					    &where) ||
				   GetLastError() == ERROR_HANDLE_EOF)) {
			done = -1;
			break;
		}
	}
	SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = position}, NULL, FILE_BEGIN);
	return done;
}

int hw_write_all(int fd, const void *bytes, size_t size)
{
	if (hw_console_write(fd, bytes, size))
		return 0;
	for (size_t done = 0; done < size;) {
		DWORD step;
		if (!hw_with_errno(WriteFile(hw_file_handle(fd), (const char *)bytes + done,
					     (DWORD)HW_MIN(size - done, MOST_AT_ONCE), &step,
					     NULL)))
			return errno;
		done += step;
	}
	return 0;
}

int64_t hw_file_position(int fd)
{
	LARGE_INTEGER position = {0};
	return hw_with_errno(
		       SetFilePointerEx(hw_file_handle(fd), position, &position, FILE_CURRENT))
		       ? position.QuadPart
		       : -1;
}

bool hw_file_truncate(int fd)
{
	FILE_END_OF_FILE_INFO end = {0};
	return hw_with_errno(SetFileInformationByHandle(hw_file_handle(fd), FileEndOfFileInfo, &end,
							sizeof(end)));
}

bool hw_file_sync(int fd)
{
	return hw_with_errno(FlushFileBuffers(hw_file_handle(fd)));
}

static bool status_of(HANDLE file, struct hw_file_status *ret)
{
	if (!hw_with_errno(file != INVALID_HANDLE_VALUE))
		return false;
	*ret = (struct hw_file_status){.kind = HW_FILE_OTHER};
	if (GetFileType(file) != FILE_TYPE_DISK)
		return true;
	BY_HANDLE_FILE_INFORMATION about;
	if (!hw_with_errno(GetFileInformationByHandle(file, &about)))
		return false;
	*ret = (struct hw_file_status){
		.kind = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? HW_FILE_FOLDER
									  : HW_FILE_REGULAR,
		.owner = hw_is_own_object(file) ? hw_own_user() : HW_NONE,
		.is_removed = !about.nNumberOfLinks,
		.size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
		.modified_ns = hw_date_of(about.ftLastWriteTime),
		.device = about.dwVolumeSerialNumber,
		.inode = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow,
	};
	// Other kinds of reparse point, such as a file in the cloud, are no links.
	FILE_ATTRIBUTE_TAG_INFO tag;
	if (about.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
	    GetFileInformationByHandleEx(file, FileAttributeTagInfo, &tag, sizeof(tag)) &&
	    IsReparseTagNameSurrogate(tag.ReparseTag))
		ret->kind = HW_FILE_LINK;
	return true;
}

static bool status_at(const char *path, DWORD flags, struct hw_file_status *ret)
{
	HW_AUTO_FREE wchar_t *wide = hw_path_to_wide(path);
	if (wcsncmp(wide, L"\\\\.\\", 4) == 0 && wide[4] && wide[5] != L':') {
		// A device, such as NUL. To open a pipe would use up its server's connection.
		*ret = (struct hw_file_status){.kind = HW_FILE_OTHER};
		return true;
	}
	flags |= FILE_FLAG_BACKUP_SEMANTICS; // Which lets a folder be opened.
	hw_cleanup(hw_close_handlep) HANDLE file =
		create(path, FILE_READ_ATTRIBUTES | READ_CONTROL, OPEN_EXISTING, flags);
	if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_ACCESS_DENIED)
		file = create(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, flags);
	return status_of(file, ret);
}

bool hw_file_status(int fd, struct hw_file_status *ret)
{
	SetLastError(ERROR_INVALID_HANDLE);
	return status_of(hw_file_handle(fd), ret);
}

bool hw_file_status_at(const char *path, struct hw_file_status *ret)
{
	return status_at(path, 0, ret);
}

bool hw_link_status_at(const char *path, struct hw_file_status *ret)
{
	return status_at(path, FILE_FLAG_OPEN_REPARSE_POINT, ret);
}

bool hw_is_same_file(const char *a, const char *b)
{
	struct hw_file_status first, second;
	return hw_file_status_at(a, &first) && hw_file_status_at(b, &second) && first.inode &&
	       first.device == second.device && first.inode == second.inode;
}

/** A lock keeps others from the bytes that it covers, so it covers one that no file has. */
static OVERLAPPED locked_byte(void)
{
	return at_offset(UINT64_C(1) << 62);
}

static bool lock(int fd, DWORD flags)
{
	OVERLAPPED where = locked_byte();
	return hw_with_errno(
		LockFileEx(hw_file_handle(fd), flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &where));
}

bool hw_file_lock(int fd)
{
	return lock(fd, LOCKFILE_EXCLUSIVE_LOCK);
}

bool hw_file_is_locked(int fd)
{
	if (!lock(fd, 0))
		return errno == EAGAIN;
	OVERLAPPED where = locked_byte();
	UnlockFileEx(hw_file_handle(fd), 0, 1, 0, &where);
	return false;
}

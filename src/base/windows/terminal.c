#include "base/os/terminal.h"

#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/windows/system.h"

#include <fcntl.h>
#include <io.h>

/** The C library keeps the numbers of closed streams. It must only not add a CR to each line. */
void hw_fill_standard_streams(void)
{
	_setmode(HW_STDOUT, _O_BINARY);
	_setmode(HW_STDERR, _O_BINARY);
}

bool hw_is_stdout(const char *path)
{
	struct hw_file_status named, output;
	return hw_file_status_at(path, &named) && named.kind == HW_FILE_REGULAR && named.inode &&
	       hw_file_status(HW_STDOUT, &output) && named.device == output.device &&
	       named.inode == output.inode;
}

/** _isatty alone, which is quick, is true of NUL too. */
static bool is_console(int fd, DWORD *ret_mode)
{
	return fd >= 0 && _isatty(fd) && GetConsoleMode(hw_file_handle(fd), ret_mode);
}

bool hw_is_terminal(FILE *stream)
{
	return is_console(stream->_file, &(DWORD){0});
}

unsigned hw_terminal_columns(FILE *stream)
{
	CONSOLE_SCREEN_BUFFER_INFO screen;
	return GetConsoleScreenBufferInfo(hw_file_handle(stream->_file), &screen)
		       ? (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1)
		       : 0;
}

bool hw_terminal_is_taken(FILE *stream)
{
	return false;
}

bool hw_terminal_use_utf8(void)
{
	return true;
}

/** Windows has no wcwidth. These are the blocks of East Asian scripts, and of emoji. */
int hw_character_columns(uint32_t code)
{
	static const uint32_t wide[][2] = {
		{0x1100, 0x115f},   {0x2e80, 0x303e},	{0x3041, 0xa4cf},   {0xac00, 0xd7a3},
		{0xf900, 0xfaff},   {0xfe30, 0xfe6f},	{0xff01, 0xff60},   {0xffe0, 0xffe6},
		{0x1f300, 0x1f64f}, {0x1f680, 0x1f6ff}, {0x1f900, 0x1faff}, {0x20000, 0x3fffd}};
	if (code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029)
		return -1;
	WORD kind = 0;
	if (code >= 0x300 && code <= 0xffff &&
	    GetStringTypeW(CT_CTYPE3, &(wchar_t){(wchar_t)code}, 1, &kind) &&
	    (kind & (C3_NONSPACING | C3_ALPHA)) == C3_NONSPACING)
		return 0;
	for (size_t i = 0; i < HW_COUNT(wide); i++)
		if (code >= wide[i][0] && code <= wide[i][1])
			return 2;
	return 1;
}

/** How many of the bytes come before a character that is cut short. */
static size_t whole_characters(const char *text, size_t size)
{
	for (size_t back = 1; back <= 3 && back <= size; back++) {
		unsigned char byte = (unsigned char)text[size - back];
		if ((byte & 0xc0) != 0x80)
			return back < (byte >= 0xf0   ? 4
				       : byte >= 0xe0 ? 3
				       : byte >= 0xc0 ? 2
						      : 1)
				       ? size - back
				       : size;
	}
	return size;
}

/** The program shares the console, so its code page is never changed, and its mode is put back. */
bool hw_console_write(int fd, const char *text, size_t size)
{
	enum { PIECE = 4096 };
	static struct hw_mutex mutex;
	static char bytes[PIECE];
	static size_t held;
	DWORD mode;
	if (!is_console(fd, &mode))
		return false;
	hw_mutex_lock(&mutex);
	HANDLE console = hw_file_handle(fd);
	DWORD needed = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
	bool is_changed = (mode & needed) != needed && memchr(text, '\033', size) &&
			  SetConsoleMode(console, mode | needed);
	for (size_t step; size; text += step, size -= step) {
		step = HW_MIN(size, PIECE - held);
		memcpy(bytes + held, text, step);
		size_t whole = whole_characters(bytes, held += step);
		wchar_t wide[PIECE];
		int length = MultiByteToWideChar(CP_UTF8, 0, bytes, (int)whole, wide, PIECE);
		WriteConsoleW(console, wide, (DWORD)length, &(DWORD){0}, NULL);
		memmove(bytes, bytes + whole, held -= whole);
	}
	if (is_changed)
		SetConsoleMode(console, mode);
	hw_mutex_unlock(&mutex);
	return true;
}

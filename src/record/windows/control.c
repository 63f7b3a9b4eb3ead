#include "record/control.h"

#include "record/windows/handles.h"

#include <inttypes.h>

/** A process has one recording at a time. */
static struct {
	wchar_t *name;
	HANDLE pipe; ///< The instance that waits for the next client.
	OVERLAPPED connecting;
	bool is_connected;
} listening;

static wchar_t *pipe_name(uint64_t key)
{
	HW_AUTO_FREE char *name = hw_format("\\\\.\\pipe\\hotwait-%" PRIx64, key);
	return hw_to_wide(name);
}

static bool await_client(DWORD flags)
{
	listening.pipe = CreateNamedPipeW(
		listening.name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
		PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS,
		PIPE_UNLIMITED_INSTANCES, HW_CONTROL_MESSAGE_SIZE, HW_CONTROL_MESSAGE_SIZE, 0,
		hw_private_attributes());
	listening.connecting = (OVERLAPPED){.Internal = STATUS_PENDING};
	listening.is_connected = ConnectNamedPipe(listening.pipe, &listening.connecting) ||
				 GetLastError() == ERROR_PIPE_CONNECTED;
	return listening.pipe != INVALID_HANDLE_VALUE;
}

int hw_control_listen(uint64_t key)
{
	listening.name = pipe_name(key);
	return await_client(FILE_FLAG_FIRST_PIPE_INSTANCE) ? 0 : -1;
}

void hw_control_close(int listener)
{
	hw_close_handlep(&listening.pipe);
	free(hw_move(listening.name));
}

/** Returns how many bytes the read or write has moved, which it gives up on if that takes long. */
static DWORD finish(HANDLE pipe, OVERLAPPED *transfer, BOOL is_done)
{
	enum { PATIENCE_MS = 20 }; // No thread is sampled meanwhile.
	DWORD size = 0;
	if (!is_done && GetLastError() != ERROR_IO_PENDING)
		return 0;
	if (!is_done && WaitForSingleObject(transfer->hEvent, PATIENCE_MS) != WAIT_OBJECT_0)
		CancelIoEx(pipe, transfer);
	return GetOverlappedResult(pipe, transfer, &size, TRUE) ? size : 0;
}

int hw_control_accept(int listener, char request[HW_CONTROL_MESSAGE_SIZE])
{
	if (listener < 0 ||
	    !(listening.is_connected || HasOverlappedIoCompleted(&listening.connecting)))
		return -1;
	HW_AUTO_HANDLE pipe = listening.pipe;
	await_client(0);
	HW_AUTO_HANDLE done = CreateEventW(NULL, TRUE, FALSE, NULL);
	OVERLAPPED reading = {.hEvent = done};
	DWORD size = finish(pipe, &reading,
			    ReadFile(pipe, request, HW_CONTROL_MESSAGE_SIZE - 1, NULL, &reading));
	request[size] = '\0';
	return size ? HandleToLong(hw_move(pipe)) : -1; // Only the low 32 bits of a handle matter.
}

void hw_control_reply(int connection, const char *reply)
{
	HW_AUTO_HANDLE pipe = LongToHandle(connection);
	HW_AUTO_HANDLE done = CreateEventW(NULL, TRUE, FALSE, NULL);
	OVERLAPPED writing = {.hEvent = done};
	finish(pipe, &writing, WriteFile(pipe, reply, (DWORD)strlen(reply), NULL, &writing));
}

struct hw_error *hw_control_ask(uint64_t key, uint32_t owner, const char *request, char **ret)
{
	// The recorder hangs up, having done nothing, on a request that is slow to follow its call.
	enum { TRIES = 5, PATIENCE_MS = 2000 };
	HW_AUTO_FREE wchar_t *name = pipe_name(key);
	for (int tried = 0; tried < TRIES; tried++) {
		// Whoever has the pipe may learn who we are, but not act as us.
		HW_AUTO_HANDLE pipe =
			CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
				    SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, NULL);
		if (pipe == INVALID_HANDLE_VALUE ? GetLastError() != ERROR_PIPE_BUSY
						 : !hw_is_own_object(pipe))
			return hw_error_new("it is not being recorded");
		char reply[HW_CONTROL_MESSAGE_SIZE];
		DWORD size = 0;
		if (pipe == INVALID_HANDLE_VALUE) {
			WaitNamedPipeW(name, PATIENCE_MS);
		} else if (WriteFile(pipe, request,
				     (DWORD)HW_MIN(strlen(request), sizeof(reply) - 1), &size,
				     NULL) &&
			   ReadFile(pipe, reply, sizeof(reply), &size, NULL)) {
			*ret = hw_format("%.*s", (int)size, reply);
			return NULL;
		}
	}
	return hw_error_os(EIO, "its recorder did not answer");
}

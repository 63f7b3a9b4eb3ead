/* One tree of tasks across threads: by ITT if WITH_ITT is defined, and else by hotwait.h. A frame
 * has a decode, and a render whose four tiles run on two other threads. */
#include "truth_win.h"

#ifdef WITH_ITT
#include <ittnotify.h>

typedef __itt_id task;
static __itt_domain *domain;
#define NO_TASK __itt_null

static task begin_in(task parent, __itt_string_handle *name)
{
	static volatile LONG last;
	task id = __itt_id_make(&domain, InterlockedIncrement(&last));
	__itt_id_create(domain, id);
	__itt_task_begin(domain, id, parent, name);
	return id;
}

#define BEGIN(parent, name) begin_in(parent, __itt_string_handle_createA(name))
#define BEGIN_WIDE(parent, name) begin_in(parent, __itt_string_handle_createW(L##name))
#define END() __itt_task_end(domain)
#define NOTE(id, key, value) \
	__itt_metadata_str_addW(domain, id, __itt_string_handle_createA(key), L##value, 0)
#define NAME_LOCK(lock, name) __itt_sync_createW(lock, NULL, L##name, 0)
#else
#include <hotwait.h>

typedef hotwait_task task;
#define NO_TASK HOTWAIT_NO_TASK
#define BEGIN(parent, name) (hotwait_task_begin_in(parent, name), hotwait_current_task())
#define BEGIN_WIDE BEGIN
#define END hotwait_task_end
#define NOTE hotwait_metadata
#define NAME_LOCK(lock, name) hotwait_name_lock(lock, sizeof(*lock), name)
#endif

static task render;
static SRWLOCK unnamed;

static DWORD WINAPI draw(void *none)
{
	for (int i = 0; i < 2; i++) {
		BEGIN(render, "tile");
		BURN(0.002);
		END();
	}
	return 0;
}

int main(void)
{
#ifdef WITH_ITT
	domain = __itt_domain_createW(L"d\u00e9mo"); /* Before the client has loaded the runtime. */
	__itt_thread_set_nameW(L"r\u00e9gie");
#endif
	NAME_LOCK(&unnamed, "verrou-\u00e9");
	for (int frame = 0; frame < 3; frame++) {
		BEGIN(NO_TASK, "frame");
		task decode = BEGIN_WIDE(NO_TASK, "d\u00e9code");
		NOTE(decode, "input", "\u732b.png");
		END();
		render = BEGIN(NO_TASK, "render");
		HANDLE threads[] = {CreateThread(NULL, 0, draw, NULL, 0, NULL),
				    CreateThread(NULL, 0, draw, NULL, 0, NULL)};
		WaitForMultipleObjects(2, threads, TRUE, INFINITE);
		END();
		END();
	}
	return 0;
}

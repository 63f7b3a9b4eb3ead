#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/windows/system.h"

static struct {
	union {
		TOKEN_USER user;
		TOKEN_OWNER owner;
		char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
	} token_user, token_owner; ///< What an administrator makes may belong to their group.
	union {
		ACL list;
		DWORD room[64];
	} only_user;
	SECURITY_DESCRIPTOR descriptor;
	SECURITY_ATTRIBUTES attributes;
} own;

/** If the user cannot be learned, the list stays empty, and so admits no one. */
static void learn_user(void)
{
	hw_cleanup(hw_close_handlep) HANDLE token = NULL;
	DWORD size;
	InitializeAcl(&own.only_user.list, sizeof(own.only_user), ACL_REVISION);
	if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
	    GetTokenInformation(token, TokenUser, &own.token_user, sizeof(own.token_user), &size) &&
	    GetTokenInformation(token, TokenOwner, &own.token_owner, sizeof(own.token_owner),
				&size))
		AddAccessAllowedAce(&own.only_user.list, ACL_REVISION, GENERIC_ALL,
				    own.token_user.user.User.Sid);
	InitializeSecurityDescriptor(&own.descriptor, SECURITY_DESCRIPTOR_REVISION);
	SetSecurityDescriptorDacl(&own.descriptor, TRUE, &own.only_user.list, FALSE);
	// Or the folder's own entries would be added.
	SetSecurityDescriptorControl(&own.descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
	own.attributes = (SECURITY_ATTRIBUTES){sizeof(own.attributes), &own.descriptor, FALSE};
}

SECURITY_ATTRIBUTES *hw_private_attributes(void)
{
	static struct hw_once once;
	hw_once_call(&once, learn_user);
	return &own.attributes;
}

bool hw_is_own_object(HANDLE handle)
{
	hw_private_attributes();
	union {
		SECURITY_DESCRIPTOR descriptor;
		char room[sizeof(SECURITY_DESCRIPTOR) + SECURITY_MAX_SID_SIZE];
	} its;
	DWORD size;
	PSID owner = NULL;
	BOOL is_default;
	return own.token_owner.owner.Owner &&
	       GetKernelObjectSecurity(handle, OWNER_SECURITY_INFORMATION, &its, sizeof(its),
				       &size) &&
	       GetSecurityDescriptorOwner(&its, &owner, &is_default) && owner &&
	       (EqualSid(owner, own.token_user.user.User.Sid) ||
		EqualSid(owner, own.token_owner.owner.Owner));
}

bool hw_file_make_private(int fd)
{
	hw_private_attributes();
	HW_AUTO_FREE char *path = hw_path_of_handle(hw_file_handle(fd));
	if (!path)
		return false;
	HW_AUTO_FREE wchar_t *wide = hw_path_to_wide(path);
	return hw_with_errno(SetFileSecurityW(wide, DACL_SECURITY_INFORMATION, &own.descriptor));
}

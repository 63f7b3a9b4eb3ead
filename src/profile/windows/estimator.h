/** @file The estimator for Windows, where the recorder suspends each running thread in turn. */
#pragma once
#include "profile/threads/estimator.h"

extern const struct hw_estimator hw_windows_estimator;

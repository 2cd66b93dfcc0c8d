#include "intercept.h"

/* The chooser's variable of this name takes its place. */
_Thread_local const void *seecube_call_site;

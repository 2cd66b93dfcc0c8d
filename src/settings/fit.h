/* Narrows playback and films to the part of a run that has traffic, if the run is mostly start-up.
 */
#ifndef SEECUBE_SETTINGS_FIT_H
#define SEECUBE_SETTINGS_FIT_H

#include "settings/settings.h"

/* If `traffic` is a small part of `whole` and the user has chosen no times, this sets the zoomed
 * range and the averaging window to suit it, and returns true. */
bool fit_to_traffic(Settings *settings, TimeRange whole, TimeRange traffic);

#endif

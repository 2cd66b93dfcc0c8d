/* The composer paints a Frame, and maps pixels of the result back to views and cameras. */
#ifndef SEECUBE_COMPOSE_COMPOSER_H
#define SEECUBE_COMPOSE_COMPOSER_H

#include "compose/frame.h"

#endif

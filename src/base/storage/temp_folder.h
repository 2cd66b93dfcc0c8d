/* A private folder among the working files, which is removed however the process ends. */
#ifndef SEECUBE_BASE_STORAGE_TEMP_FOLDER_H
#define SEECUBE_BASE_STORAGE_TEMP_FOLDER_H

#include "base/error.h"

typedef struct TempFolder TempFolder;

TempFolder *temp_folder_new(Error *error);

/* Removes the folder with all that is in it. Accepts NULL. */
void temp_folder_free(TempFolder *folder);

const char *temp_folder_path(const TempFolder *folder);

#endif

/* Reads the default topology of Slurm's topology.yaml. A build without libyaml refuses the file. */
#ifndef SEECUBE_NETWORK_FILES_SLURM_YAML_H
#define SEECUBE_NETWORK_FILES_SLURM_YAML_H

#include "network/files/slurm.h"

bool slurm_yaml_recognizes(Span line);
bool slurm_yaml_read(SlurmReader *reader, Span text, Error *error);

#endif

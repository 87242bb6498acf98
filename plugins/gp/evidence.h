/* How well a process explains its data: the gradient of the evidence, and leave-one-out scores. */
#ifndef GP_EVIDENCE_H
#define GP_EVIDENCE_H

#include "process.h"

/* By the kernel's coordinates, by noise_sd, and by each number of the mean. Needs data. */
polya_status gp_gradient(const gp_process *gp, double *gradient);

/* The shares, one a row, that average y to the mean of highest evidence. Needs y = 1 throughout. */
polya_status gp_level_shares(const gp_process *gp, double *shares);

/* The law of each y given all the other rows, laid out as y is. Needs data. */
polya_status gp_leave_one_out(const gp_process *gp, double *mean, double *sd, double *log_pdf);

#endif

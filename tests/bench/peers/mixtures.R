# The peer of jobs/mixtures.lua: prints the seconds taken and the effective samples of the number of
# clusters. It runs BNPmix where that is installed, and otherwise bayesm, whose sampler also learns
# the prior: here its ranges are so narrow that the posterior is the same.

three_normals <- function(n) {
  i <- seq_len(n)
  matrix(3 * (i %% 3 - 1) + ifelse(i %% 3 == 1, 0.5, 1) * qnorm((i - 0.5) / n))
}

three_clouds <- function(n) {
  i <- seq_len(n)
  3 * (i %% 3 - 1) + qnorm(outer(i, sqrt(c(2, 3, 5, 7))) %% 1)
}

# The covariance is inverse Wishart(df, scale I); on the line, inverse gamma(df / 2, scale / 2).
job <- switch(commandArgs(TRUE)[1],
  mixture_galaxies = list(y = as.matrix(read.csv("scripts/data/galaxies.csv")) / 1000 - 20,
                          kappa = 0.01, df = 4, scale = 2, iterations = 5000),
  mixture_1000 = list(y = three_normals(1000), kappa = 0.1, df = 4, scale = 2, iterations = 1500),
  mixture_10000 = list(y = three_normals(10000), kappa = 0.1, df = 4, scale = 2, iterations = 300),
  mixture_4d_1000 = list(y = three_clouds(1000), kappa = 0.1, df = 6, scale = 1, iterations = 1000))
d <- ncol(job$y)
burn <- job$iterations %/% 5

with_bnpmix <- function(method) {
  base <- if (d == 1) list(a0 = job$df / 2, b0 = job$scale / 2) else
    list(n0 = job$df, Sigma0 = diag(job$scale, d))
  fit <- BNPmix::PYdensity(drop(job$y),
    list(niter = job$iterations, nburn = burn, method = method, model = "LS", hyper = FALSE,
         print_message = FALSE),
    c(list(m0 = rep(0, d), k0 = job$kappa, strength = 1, discount = 0), base),
    list(out_type = "CLUST"))
  apply(fit$clust, 1, function(labels) length(unique(labels)))
}

# rDPGibbs takes alpha's range as numbers of clusters, df as d - 1 + exp(nu), and scale as df v.
with_bayesm <- function(method) {
  narrow <- function(x) x + c(0, 1e-6)
  clusters <- uniroot(function(k) exp(digamma(k)) - log(nrow(job$y)) + digamma(1), c(1, 100))$root
  prior <- list(
    lambda_hyper = list(alim = narrow(job$kappa), nulim = narrow(log(job$df - d + 1)),
                        vlim = narrow(job$scale / job$df)),
    Prioralpha = list(Istarmin = clusters, Istarmax = clusters + 1e-3, power = 0))
  capture.output(fit <- bayesm::rDPGibbs(prior, list(y = job$y),
    list(R = job$iterations, keep = 1, nprint = 0, SCALE = FALSE, gridsize = 2)))
  fit$Istardraw[-seq_len(burn)]
}

has_bnpmix <- requireNamespace("BNPmix", quietly = TRUE)
runs <- sapply(if (has_bnpmix) c("MAR", "ICS", "SLI") else "bayesm", function(method) {
  set.seed(1)
  seconds <- system.time(clusters <- (if (has_bnpmix) with_bnpmix else with_bayesm)(method))
  cat(method, "finds", mean(clusters), "clusters on average\n")
  c(seconds[["elapsed"]], coda::effectiveSize(clusters))
})
cat(runs[, which.max(runs[2, ] / runs[1, ])], "\n")

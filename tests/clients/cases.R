# Run by clients.test.ts against a real service: cases.R LOG OUTPUT.json

library(betarho)
arguments <- commandArgs(TRUE)
MODEL <- "prl_fictitious_woa"
trials <- subset(read.csv(arguments[1], colClasses = c(participant = "character")), trial <= 40)
few <- subset(trials, participant %in% c("001", "002", "007", "017", "018", "019"))
quick <- function(step, ...) step(..., method = c(chains = 2, warmup = 100, draws = 100), seed = 1, progress = FALSE)
same <- function(found, expected) {
  if (!identical(found, expected)) stop(deparse1(substitute(found)), " is ", deparse1(found), ", not ", deparse1(expected))
}
case <- function(name, code) {
  message("case: ", name)
  suppressWarnings(code)
}

case("the manual matches the code", {
  same(format(tools::codoc("betarho")), character())
  same(format(tools::undoc("betarho")), character())
})

case("fit and loo", {
  shown <- capture.output(fitted <- fit(trials, MODEL, seed = 1), type = "message")
  stopifnot(any(grepl("[0-9]+% sampling", shown)), any(grepl("converged", capture.output(print(fitted)))))
  draws <- posterior::as_draws_df(fitted)
  own <- subset(fitted$tables$participants, participant == "007" & parameter == "eta")
  stopifnot(abs(mean(draws[["eta[007]"]]) - own$mean) < 1e-12, posterior::nchains(draws) == 4)
  stopifnot(abs(posterior::rhat(posterior::extract_variable_matrix(draws, "eta[007]")) - own$rhat) < 1e-9)
  # The second choice's likelihood has a closed form, which shows that terms and draws are aligned.
  terms <- log_likelihood(fitted, thin = 10)
  lead <- trials$outcome[1] * ifelse(trials$choice[1] == trials$choice[2], 2, -2)
  expected <- plogis(lead * draws[["beta[001]"]] * draws[["eta[001]"]], log.p = TRUE)[draws$.iteration %% 10 == 1]
  stopifnot(dim(terms)[2:3] == c(4, nrow(trials)), max(abs(c(terms[, , "log_lik[2]"]) - expected)) < 1e-5)
  theirs <- lapply(c(trial = "trial", participant = "participant"), function(unit) {
    loo <- loo::loo(fitted, unit = unit)
    list(elpd = loo$estimates["elpd_loo", 1], pointwise = unname(loo$pointwise[, "elpd_loo"]), mcse = unname(loo$pointwise[, "mcse_elpd_loo"]))
  })
  jsonlite::write_json(c(list(id = fitted$id), theirs), arguments[2], auto_unbox = TRUE, digits = NA, na = "null")
})

case("values go both ways", {
  set.seed(1)
  data <- data.frame(
    participant = rep(c("007", "'=b", "-x", '\u00e9, "q"'), 10),
    hit = runif(40) < 0.6,
    x = c(0.1, 0.1 + 0.2, 1e-300, -1 / 3, rnorm(36)),
    sometimes = c(NA, 1.5),
    maybe = c(TRUE, NA, FALSE, TRUE),
    code = c("1", "2", NA, "03"),
    note = c("'+1", "+1", "'-1x", "''-.5E3"),
    dose = factor(c(10, 20, 5, 20), c(99, 20, 5, 10))
  )
  text <- c("data hit in 0:1", "data x", "parameter p in (0, 1)", "setting gains = [1]", "seen = x * gains[1]", "hit ~ bernoulli(p)")
  writeLines(text, "echo.model")
  fitted <- quick(fit, data, "echo.model", predictors = list(p = ~dose), settings = list(gains = I(1)))
  back <- trial_values(fitted)
  same(back[names(data)], droplevels(data))
  same(back$seen, data$x)
  same(subset(fitted$tables$population, statistic == "effect")$term, c("dose[5]", "dose[10]"))
  stopifnot("seen_low" %in% names(trial_values(fitted, draws = 40)))
  stopifnot('p[\u00e9, "q"]' %in% posterior::variables(posterior::as_draws(fitted)))
  stopifnot('log_lik[\u00e9, "q"]' %in% dimnames(log_likelihood(fitted, "participant"))$variable)
})

case("later steps", {
  first <- quick(fit, few, MODEL)
  second <- quick(fit, few, MODEL, fixed = list(beta = first))
  same(second$request$fixed, list(beta = list(fromFit = first$id)))
  same(second$request$dataset, first$request$dataset)
  comparison <- compare(list(first, second), unit = "participant")
  same(sort(comparison$tables$comparison$fit), paste0(MODEL, c("", " (2)")))
  same(sort(compare(list(`a "b"` = first, c = second))$tables$selection$fit), c('a "b"', "c"))
  checked <- check(first, by = "phase", progress = FALSE)
  same(unique(checked$tables$cells$cell), c("phase[early]", "phase[late]"))
  recovery <- recover_fits(first, replications = 1, progress = FALSE)
  same(recovery$request$fits, list(first$id))
  for (result in list(first, comparison, checked, recovery)) stopifnot(any(grepl("<svg", readLines(save_report(result, "page.html")))))
  stopifnot(any(grepl("request.json", unzip(save_archive(first, "fit.zip"), list = TRUE)$Name)))
  same(tryCatch(save_archive(checked, "check.zip"), error = conditionMessage), "This result has no archive.")
})

case("an analysis keeps the order of a factor's levels", {
  data <- transform(few, group = factor(group, c("patient", "control")))
  analysis <- quick(analyse, data, c(mine = MODEL), by = "group", check = list(by = "phase"), recovery = list(replications = 0))
  same(unique(subset(analysis$fits$mine$tables$population, statistic == "effect")$term), "group[control]")
})

case("kinds", {
  model <- list(learner = "delta", free = "beta")
  bandit <- quick(fit, few, model, fixed = c(alpha = 0.1 + 0.2), task = c(priorMean = 0, priorSd = 1), read = list(missed = -999))
  same(bandit$request$fixed$alpha, 0.1 + 0.2)
  stopifnot("predictionError" %in% names(trial_values(bandit)))
  regression <- quick(fit, few, list(formula = outcome ~ phase, family = "gaussian"))
  stopifnot("phase[late]" %in% regression$tables$population$term)
  from_file <- quick(fit, arguments[1], MODEL, read = list(keep = list(participant = c("001", "007"))))
  same(from_file$tables$participantElpd$participant, c("001", "007"))
})

case("models", same(subset(models(), name == MODEL)$parameters, list(c("eta", "beta"))))

case("warnings", {
  codes <- character()
  fitted <- withCallingHandlers(quick(fit, few, MODEL), betarho_warning = function(each) codes <<- c(codes, each$code))
  stopifnot(length(codes) > 0)
  same(codes, fitted$warnings$code)
})

case("errors", {
  refused <- tryCatch(fit(few, MODEL, sede = 1), betarho_error = identity)
  same(list(refused$code, refused$status, grepl("sede", conditionMessage(refused))), list("invalid_request", 400L, TRUE))
  same(tryCatch(connect(key = "wrong"), betarho_error = function(error) error$code), "unauthorized")
  same(tryCatch(fit(few, MODEL, fixed = c(beta = NA)), error = conditionMessage), "A request cannot hold NA, NaN or Inf.")
})

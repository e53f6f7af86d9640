# Fits beta to phase 1 of a log, and loads the draws: Rscript examples/client.R examples/advice-study.csv
# Needs httr and posterior.
api <- paste0(Sys.getenv("BETARHO_URL", "http://127.0.0.1:3000"), "/v1")
key <- httr::add_headers(authorization = paste("Bearer", Sys.getenv("BETARHO_KEY")))

ask <- function(method, path, ...) {
  response <- httr::VERB(method, paste0(api, path), key, ...)
  if (httr::http_error(response)) stop(httr::content(response, type = "application/json")$detail, call. = FALSE)
  response
}

log <- httr::upload_file(commandArgs(trailingOnly = TRUE)[1])
dataset <- httr::content(ask("POST", "/datasets", body = list(files = log)))
request <- list(dataset = dataset$id, model = "beta", where = list(phase = 1), seed = 1)
fit <- httr::content(ask("POST", "/fits", body = request, encode = "json"))

while (fit$status %in% c("queued", "running")) {
  Sys.sleep(0.5)
  fit <- httr::content(ask("GET", paste0("/fits/", fit$id)))
}

cat(httr::content(ask("GET", paste0("/fits/", fit$id, "/summary")))$diagnostics$verdict, "\n")
invisible(ask("GET", paste0("/fits/", fit$id, "/draws.csv"), httr::write_disk("draws.csv", overwrite = TRUE)))
draws <- posterior::as_draws_df(read.csv("draws.csv", check.names = FALSE, encoding = "UTF-8"))
print(posterior::summarise_draws(draws))

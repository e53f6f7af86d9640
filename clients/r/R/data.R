# Data frames and requests on their way to the service, and tables on their way back.

PRESET_KINDS <- c(beta = "bandit", rho = "bandit", delegation = "delegation", `trust-gap` = "trust")
BANDIT_OPTIONS <- c("arms", "newArmsEachBlock", "missingReward", "choice", "reward", "advice", "closed", "open")
# With no leading zero, so that 007 stays text.
NUMBER <- "^([+-]?((0|[1-9][0-9]*)(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]+)?|-?Infinity)$"

# R's own parser can miss the last bit.
numbers_in <- function(cells) {
  numbers <- as.numeric(cells)
  is_json <- grepl("^-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][+-]?[0-9]+)?$", cells)
  numbers[is_json] <- as.numeric(unlist(jsonlite::parse_json(paste0("[", paste(cells[is_json], collapse = ","), "]"))))
  numbers
}

# 15 digits where they are exact, so that 0.1 stays 0.1 as a level.
number_text <- function(numbers) {
  numbers <- as.double(numbers)
  text <- ifelse(is.na(numbers), NA_character_, sprintf("%.15g", numbers))
  inexact <- which(numbers_in(text) != numbers)
  text[inexact] <- sprintf("%.17g", numbers[inexact])
  text
}

quoted <- function(text) as.character(jsonlite::toJSON(enc2utf8(text), auto_unbox = TRUE))

formula_text <- function(x) if (inherits(x, "formula")) deparse1(x, width.cutoff = 500L) else x

# Names make an object. A vector of one value is that value, unless it is in I().
to_json <- function(x) {
  if (is.null(x)) return("null")
  if (inherits(x, "betarho_fit")) x <- list(fromFit = x$id)
  x <- formula_text(x)
  if (is.factor(x)) x <- stats::setNames(as.character(x), names(x))
  if (is.matrix(x)) x <- lapply(seq_len(nrow(x)), function(row) I(unname(x[row, ])))
  is_array <- inherits(x, "AsIs")
  if (is.list(x) || is_array || length(x) != 1 || !is.null(names(x))) {
    items <- vapply(seq_along(x), function(at) to_json(unclass(x)[[at]]), "")
    if (is_array || (is.null(names(x)) && !identical(x, list()))) return(paste0("[", paste(items, collapse = ","), "]"))
    if (!all(nzchar(names(x))) || anyDuplicated(names(x))) stop("Give each field a name of its own.", call. = FALSE)
    return(paste0("{", paste(vapply(names(x), quoted, ""), items, sep = ":", collapse = ","), "}"))
  }
  if (is.na(x) || is.infinite(x)) stop("A request cannot hold NA, NaN or Inf.", call. = FALSE)
  if (is.logical(x)) tolower(x) else if (is.numeric(x)) number_text(x) else quoted(as.character(x))
}

# A field that is NULL is left out.
encode <- function(fields) to_json(Filter(Negate(is.null), fields))

# For fields that are arrays even with one value.
as_arrays <- function(fields, names) {
  for (name in intersect(names, names(fields))) if (!is.null(fields[[name]])) fields[[name]] <- I(fields[[name]])
  fields
}

# A name that ends in .model is a file with a model's text.
model_of <- function(model) {
  if (is.list(model)) return(as_arrays(model, "free"))
  if (!is.character(model) || length(model) != 1 || !endsWith(model, ".model")) return(unname(model))
  list(source = sub("^\ufeff", "", text_of(bytes_of(model))), name = sub("\\.model$", "", basename(model)))
}

bytes_of <- function(path) {
  if (!utils::file_test("-f", path)) stop("There is no file ", path, ".", call. = FALSE)
  readBin(path, "raw", file.size(path))
}

kind_of <- function(model) {
  if (is.character(model) && model[1] %in% names(PRESET_KINDS)) return(PRESET_KINDS[[model[1]]])
  if ("formula" %in% names(model)) "table" else if ("free" %in% names(model)) "bandit" else "trials"
}

csv_of <- function(data) {
  in_quotes <- function(text) ifelse(is.na(text), NA, paste0('"', gsub('"', '""', enc2utf8(text), fixed = TRUE), '"'))
  columns <- lapply(seq_along(data), function(at) {
    column <- data[[at]]
    if (is.list(column) || NCOL(column) != 1) {
      stop("The column ", names(data)[at], " holds more than one value in a row. Split it, or drop it.", call. = FALSE)
    }
    is_number <- inherits(column, "difftime") || (is.numeric(column) && !inherits(column, "integer64"))
    cells <- if (is_number) number_text(unclass(column)) else in_quotes(as.character(column))
    replace(cells, is.na(cells), "")
  })
  lines <- c(paste(in_quotes(names(data)), collapse = ","), do.call(paste, c(columns, sep = ",")))
  charToRaw(paste0(lines, "\n", collapse = ""))
}

# Each column with no rows. A factor keeps only the levels that occur.
prototypes_of <- function(data) {
  if (is.data.frame(data)) lapply(data, function(column) (if (is.factor(column)) droplevels(column) else column)[0]) else list()
}

# Gives the dataset, which is stored once for each content.
upload <- function(service, data, models, read) {
  options <- as_arrays(as.list(read), "missed")
  is_bandit <- any(c(names(options), names(options[["columns"]])) %in% BANDIT_OPTIONS)
  defaults <- list(kind = c(if (is_bandit) "bandit", setdiff(vapply(models, kind_of, ""), "trials"), "trials")[1])
  if (is.data.frame(data)) {
    name <- "data.csv"
    content <- csv_of(data)
    defaults <- c(defaults, delimiter = ",", decimal = ".", headerRow = 1)
  } else if (is.character(data) && length(data) == 1) {
    name <- basename(data)
    content <- bytes_of(data)
  } else {
    stop("The data must be a data frame or a file's path.", call. = FALSE)
  }
  options <- c(options, defaults[setdiff(names(defaults), names(options))])
  text <- encode(options[order(names(options))])
  copy <- tempfile()
  on.exit(unlink(copy))
  writeBin(content, copy)
  key <- paste(tools::md5sum(copy), name, text)
  if (!is.null(service$datasets[[key]])) {
    known <- tryCatch(
      get_json(service, paste0("datasets/", service$datasets[[key]])),
      betarho_error = function(error) if (!identical(error$code, "dataset_not_found")) stop(error)
    )
    if (!is.null(known)) return(known)
  }
  query <- list(filename = name, options = text)
  dataset <- parse_bytes(send(service, "POST", "datasets", content, "application/octet-stream", query))
  service$datasets[[key]] <- dataset$id
  dataset
}

# CSV has no factors. Naming its first level makes a predictor one, even if its labels are numbers.
references <- function(request, prototypes, by = NULL) {
  formulas <- c(as.list(request[["predictors"]]), if (is.list(request[["model"]])) request[["model"]]["formula"])
  terms <- gsub("^[^~]*~|\\|[^)]*\\)", " ", as.character(unlist(lapply(formulas, formula_text))))
  words <- unlist(regmatches(terms, gregexpr("(`[^`]+`|[\\p{L}\\p{N}_.]+)(\\s*\\()?", terms, perl = TRUE)))
  factors <- Filter(nlevels, prototypes[intersect(c(by, gsub("`", "", words)), names(prototypes))])
  given <- as.list(request[["referenceLevels"]])
  all <- c(given, lapply(factors[setdiff(names(factors), names(given))], function(column) levels(column)[1]))
  if (length(all)) all
}

# A nested field becomes columns such as `prior.scale`.
frame_of <- function(rows) {
  flat <- function(row) {
    is_nested <- vapply(row, is.list, TRUE)
    c(row[!is_nested], unlist(row[is_nested], recursive = FALSE))
  }
  rows <- lapply(rows, flat)
  columns <- lapply(stats::setNames(nm = unique(unlist(lapply(rows, names)))), function(name) {
    values <- unlist(lapply(rows, function(row) row[[name]] %||% NA))
    if (all(is.na(values))) as.numeric(values) else values
  })
  list2DF(columns, length(rows))
}

restored <- function(cells, prototype) {
  # The service puts a quote before text that a spreadsheet would run. A signed number is not such text.
  guard <- "(?i)^'(?='*(?![+-]([0-9]+(\\.[0-9]*)?|\\.[0-9]+)(e[+-]?[0-9]+)?\\z)[=+\\-@\t\r])"
  cells <- sub(guard, "", cells, perl = TRUE)
  present <- cells[!is.na(cells)]
  if (is.factor(prototype) && all(present %in% levels(prototype))) {
    return(factor(cells, levels(prototype), ordered = is.ordered(prototype)))
  }
  if (is.logical(prototype) && all(toupper(present) %in% c("TRUE", "FALSE", "1", "0"))) {
    return(ifelse(is.na(cells), NA, toupper(cells) %in% c("TRUE", "1")))
  }
  if (is.character(prototype) || !all(grepl(NUMBER, present))) cells else numbers_in(cells)
}

with_file <- function(bytes, use) {
  path <- tempfile()
  on.exit(unlink(path))
  writeBin(bytes, path)
  use(path)
}

read_cells <- function(bytes) {
  with_file(bytes, function(path) {
    utils::read.csv(path, colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
  })
}

# For CSV that is all numbers, and may have many thousands of columns.
read_matrix <- function(bytes) {
  with_file(bytes, function(path) {
    names <- scan(path, "", sep = ",", quote = '"', nlines = 1, encoding = "UTF-8", quiet = TRUE)
    matrix(scan(path, sep = ",", skip = 1, quiet = TRUE), ncol = length(names), byrow = TRUE, dimnames = list(NULL, names))
  })
}

# Writes the example cohorts from R's survival package: Rscript assets/export_examples.R
# The two breast cohorts get the same columns and coding, so that a model of one can be validated on the other.
library(survival)

example <- function(data, prefix, size, days, event) {
  data.frame(
    patient_id = sprintf("%s%04d", prefix, data$pid),
    age = data$age,
    menopause = ifelse(data$meno == 1, "postmenopausal", "premenopausal"),
    tumour_size = c("20 mm or less", "21 to 50 mm", "over 50 mm")[size],
    # Rotterdam records grades 1 and 2 as one.
    grade = ifelse(data$grade == 3, "grade 3", "grade 1 or 2"),
    positive_nodes = data$nodes,
    progesterone_receptor = data$pgr,
    oestrogen_receptor = data$er,
    hormone_therapy = ifelse(data$hormon == 1, "yes", "no"),
    follow_up_days = days,
    recurrence_or_death = as.integer(event)
  )
}

# Some patients died after their follow-up for recurrence had ended. A recurrence in between would
# have gone unseen, so they are censored at their last check for recurrence.
died_in_view <- with(rotterdam, death == 1 & dtime <= rtime)
cohorts <- list(
  rotterdam = with(rotterdam, example(rotterdam, "R", as.integer(size), rtime, recur == 1 | died_in_view)),
  gbsg = with(gbsg, example(gbsg, "G", 1 + (size > 20) + (size > 50), rfstime, status == 1)),
  # Death competes with progression. A progression found at death counts as one.
  mgus = with(mgus2, data.frame(
    patient_id = sprintf("M%04d", id),
    age = age,
    sex = ifelse(sex == "F", "female", "male"),
    haemoglobin = hgb,
    creatinine = creat,
    monoclonal_spike = mspike,
    follow_up_months = ptime,
    status = ifelse(pstat == 1, "progression", ifelse(death == 1, "died without progression", "censored"))
  ))
)
for (name in names(cohorts)) {
  write.csv(cohorts[[name]], file.path("assets", paste0(name, ".csv")), row.names = FALSE, quote = FALSE, na = "")
}

import { keepKey } from "./client.ts";
import { keepDraft, loadDatasets, startData } from "./data.ts";
import { attempt, byId, onSubmit } from "./dom.ts";
import { compareTicked, loadFits, refreshChoices, submitFit } from "./fits.ts";
import { loadModels, requestOfForm, showForm } from "./model.ts";

let models: Promise<void>;

async function load(): Promise<void> {
  await (models = loadModels());
  await loadDatasets();
  await loadFits();
}

startData((dataset) =>
  attempt("fit-error", async () => {
    await models;
    showForm(dataset);
    refreshChoices(dataset.id);
  }),
);
onSubmit("fit-form", "fit-error", async () => {
  await submitFit(requestOfForm());
  keepDraft();
});
onSubmit("key-form", "data-error", async () => {
  keepKey(byId("key").value.trim());
  byId("key-form").hidden = true;
  await load();
});
byId("compare").addEventListener("click", () => attempt("fits-error", compareTicked));
byId("older").addEventListener("click", () => attempt("fits-error", loadFits));
attempt("data-error", load);

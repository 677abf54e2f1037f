// Writes src/schema.ts from the repository's schemas. With --check, it only fails if that file is out of date.
//
// openapi-typescript reads one OpenAPI document, so the events and the topics' messages are first added to it.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { URL } from "node:url";

import openapiTS, { astToString, stringToAST } from "openapi-typescript";
import YAML from "yaml";

const schemas = new URL("../../../schemas/", import.meta.url);
const output = new URL("../src/schema.ts", import.meta.url);
const header = "// Code generated from schemas/ by `npm run generate`. DO NOT EDIT.\n\n";

const read = (name) => readFileSync(new URL(name, schemas), "utf8");
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const record = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const pascalCase = (type) => type.replace(/(?:^|[._])(.)/g, (_, letter) => letter.toUpperCase());

/** Copies a schema, with each reference replaced by what `resolve` gives for it. */
function resolveRefs(schema, resolve) {
  return JSON.parse(JSON.stringify(schema), (_, value) => {
    if (typeof value?.$ref !== "string") {
      return value;
    }
    const { $ref, ...rest } = value;
    return { ...resolve($ref), ...rest };
  });
}

/** Gives a schema for each event type's data, and the map from types to those. */
function eventSchemas() {
  const envelope = JSON.parse(read("events/envelope.json"));
  const inline = (schema) => resolveRefs(schema, (target) => inline(envelope.$defs[target.split("/").at(-1)]));
  const components = {};
  const dataOf = {};
  for (const file of readdirSync(new URL("events/", schemas)).sort()) {
    const event = JSON.parse(read(`events/${file}`));
    const type = event.properties?.type?.const;
    if (type === undefined) {
      continue;
    }
    // The schema requires fields only in its "else", since a deleted item has no data.
    const name = `${pascalCase(type)}Data`;
    components[name] = {
      type: "object",
      description: event.description,
      properties: inline(event.properties.data.properties),
      required: event.else.properties.data.required,
    };
    dataOf[type] = ref(name);
  }
  return {
    ...components,
    EventData: { ...record(dataOf), description: "The data of each of Weft's own event types." },
    EventEnvelope: { ...record({}), ...inline({ properties: envelope.properties }), required: envelope.required },
  };
}

/** Gives the map from each type of message on a topic to that message. */
function messageSchemas() {
  const { messages, schemas: shared } = YAML.parse(read("asyncapi.yaml")).components;
  const inline = (schema) =>
    resolveRefs(schema, (target) => {
      const name = target.split("/").at(-1);
      return target.startsWith("#") ? inline(shared[name]) : ref(name);
    });
  const byType = {};
  for (const { payload, summary } of Object.values(messages)) {
    const parts = inline(payload.allOf ?? []);
    const properties = Object.assign({}, ...parts.map((part) => part.properties));
    const required = parts.flatMap((part) => part.required ?? []);
    for (const type of properties.type?.enum ?? [properties.type?.const].filter(Boolean)) {
      byType[type] = {
        type: "object",
        description: summary,
        properties: { ...properties, type: { const: type } },
        required,
      };
    }
  }
  return { TopicMessages: { ...record(byType), description: "The message of each type that a topic carries." } };
}

// JSON Schema can only say "starts with x." as a pattern, which TypeScript has a type for.
function transform(schema) {
  return schema.pattern?.startsWith("^x\\.") ? stringToAST("type T = `x.${string}`")[0].type : undefined;
}

const api = resolveRefs(JSON.parse(read("openapi.json")), (target) =>
  target === "events/event.json" ? ref("EventEnvelope") : { $ref: target },
);
Object.assign(api.components.schemas, eventSchemas(), messageSchemas());

const options = {
  transform,
  rootTypes: true,
  rootTypesNoSchemaPrefix: true,
  emptyObjectsUnknown: true,
  defaultNonNullable: false,
};
const text = header + astToString(await openapiTS(api, options));

if (!process.argv.includes("--check")) {
  writeFileSync(output, text);
} else if (readFileSync(output, "utf8") !== text) {
  process.stderr.write("src/schema.ts is out of date: run `npm run generate` in pkg/typescript\n");
  process.exitCode = 1;
}

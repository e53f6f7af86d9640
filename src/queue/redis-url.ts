import { z } from "zod";

export const redisUrlSchema = z.url({ protocol: /^rediss?$/, error: "give a URL such as redis://127.0.0.1:6379" });

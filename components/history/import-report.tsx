import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRouter } from "next/navigation";
import { useRef, type ReactNode } from "react";
import { Problem } from "@/lib/model/problem";
import { MAX_IMPORT_BYTES } from "@/lib/model/sharing";
import { api, useIsViewer } from "../shell/api";
import { Button } from "../ui/button";
import { ErrorNote } from "../ui/loaded";

export function ImportReport(): ReactNode {
  const router = useRouter();
  const input = useRef<HTMLInputElement>(null);
  const upload = useMutation({
    mutationFn(file: File) {
      if (file.size > MAX_IMPORT_BYTES)
        throw new Problem("too_large", `A report may be at most ${MAX_IMPORT_BYTES / 2 ** 20} MB.`);
      return api<{ id: string }>("/api/import", "POST", file);
    },
    onSuccess: ({ id }) => router.push(`/r/${id}`),
  });
  if (useIsViewer()) return null;
  return (
    <>
      <input
        ref={input}
        hidden
        type="file"
        accept=".json"
        onChange={({ target }) => {
          if (target.files?.[0]) upload.mutate(target.files[0]);
          target.value = "";
        }}
      />
      <Button disabled={upload.isPending} onClick={() => input.current?.click()}>
        <Upload aria-hidden />
        Import JSON
      </Button>
      <div className="w-full empty:hidden">
        <ErrorNote error={upload.error} />
      </div>
    </>
  );
}
